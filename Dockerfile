# gpulab on the emulator, for systems other than Linux: see docs/installing.md.
FROM debian:12
COPY . /opt/gpulab
RUN /opt/gpulab/scripts/build
# The image has Ninja and no make, and a lab from `gpulab new` needs one of them.
ENV PATH=/opt/gpulab/build/bin:$PATH CMAKE_GENERATOR=Ninja
WORKDIR /labs
CMD ["gpulab", "run", "/opt/gpulab/configs/quickstart.yaml"]
