# For .gitlab-ci.yml, on a runner that has a GPU, the CUDA Toolkit, CMake and gpulab. It times the
# lab in kernels/ against the last good run of the default branch, and draws that branch's history.
# To accept a change of answer or speed, run the default branch's pipeline with ACCEPT=yes.
gpu-regression:
  tags: [gpu]
  resource_group: gpu # another job on the card would spoil the times
  cache:
    key: gpulab
    paths: [kept]
    when: always
  script:
    - |
      status=0
      gpulab run kernels --device cuda --out out || status=$?
      if [ -f kept/baseline.json ] && [ -f out/results.json ] && [ "$ACCEPT" != yes ]; then
        gpulab report out --baseline kept/baseline.json > /dev/null || true
        gpulab compare kept/baseline.json out --markdown out/summary.md || status=$?
      fi
      if [ "$CI_COMMIT_BRANCH" = "$CI_DEFAULT_BRANCH" ] && [ -f out/results.json ]; then
        mkdir -p "kept/runs/$CI_JOB_ID"
        cp out/results.json "kept/runs/$CI_JOB_ID"
        if [ $status = 0 ]; then cp out/results.json kept/baseline.json; fi
        gpulab history kept/runs --out out
      fi
      exit $status
  artifacts:
    when: always
    paths: [out]
    reports:
      junit: out/junit.xml
