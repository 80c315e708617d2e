# yaml-language-server: $schema=../schema/branchline.json
# With `publish` false, all that follows the gate is skipped and the run succeeds.
params:
  publish: true
tasks:
  gate:
    short_circuit: params.publish
  build:
    needs: gate
    bash: echo built
  upload:
    needs: build
    bash: echo uploaded
