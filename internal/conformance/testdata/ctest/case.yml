runner: ctest
needs: [cmake, ctest]
ci: cmake -S . -B build && MESH_SEED={seed} ctest --test-dir build --output-on-failure
test: mesh.refine
name: mesh.refine
message: the mesh has an odd edge
other: mesh.refine_twice
missing: mesh.refin
bad_seed: "13"
good_seed: "12"
seed_by: MESH_SEED
scope: alone
gate:
  test: bell.rings
  setup: cmake -S . -B build
  totals: '% tests passed'
  whole:
    - ctest --test-dir build
  stopped:
    - ctest --test-dir build --stop-on-failure
