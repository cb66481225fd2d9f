# gril.flights.scenes chooses among these. Add yours in conf/local/catalog.yml.

_scene: &scene
  type: gaze_kedro.datasets.SceneDataset
  metadata: {kedro-viz: {layer: raw}}

# The scripted demonstrations are flown here.
seen.scene:
  <<: *scene

unseen.scene:
  <<: *scene
  like: unseen

# Tune on these, and on unseen.
development.scene:
  <<: *scene
  seed: 2002
  forests: 12

# Fly these only once a method is fixed.
test.scene:
  <<: *scene
  seed: 1000
  forests: 20
