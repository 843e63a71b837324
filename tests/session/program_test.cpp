// Sessions through the program and a real lab.
#include "support/gpulab.h"

using namespace gpulab::test;

TEST_CASE("a session with mistakes exits 2, and none of it runs") {
    const Run run = run_session(R"(runs:
  - {lab: pipeline, params: {n: 10}}
  - {lab: pipeline, params: {blok: 64}}
  - {lab: sieve, params: {lo: 9, hi: 5}}
)");
    CHECK(run.exit_code == 2);
    CHECK(run.err == has("session.yaml:3:30: "));
    CHECK(run.err == has("session.yaml:4:31: "));
    CHECK_FALSE(exists(run.folder));
}

TEST_CASE("an answer that the session does not expect fails its case") {
    const Run run = run_session(R"(runs:
  - lab: pipeline
    variants: fused
    cases:
      - {params: {n: 10}, expect: {first: -5}}
      - {params: {n: 11}, expect: {first: -5}}
)");
    CHECK(run.exit_code == 1);
    CHECK(run["pipeline/fused[n=10]"]["status"] == "passed");
    CHECK(run["pipeline/fused[n=11]"]["reason"] == "first is -6, but the session expects -5");
}
