"""`python -m gpulab`, for an environment whose commands are not on the PATH."""

from gpulab import PROGRAM
from gpulab.launcher import become

become(PROGRAM, str(PROGRAM))
