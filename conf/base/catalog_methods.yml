# gril.methods chooses among these. Add yours, or amend one, in conf/local/catalog.yml.

_method: &method
  type: gaze_kedro.datasets.MethodDataset
  metadata: {kedro-viz: {layer: raw}}

bc.method:
  <<: *method
  model: gaze_kedro.flight.learning.networks.gril.BehaviourCloning

gril.method: &gril
  <<: *method
  model: gaze_kedro.flight.learning.networks.gril.Gril
  settings: {control_weight: 0.9, gaze_weight: 0.1}

gril_shuffled_gaze.method:
  <<: *gril
  gaze: shuffled

bc_cgl.method:
  <<: *method
  model: gaze_kedro.flight.learning.networks.gril.CoverageLoss
  settings: {gaze_weight: 0.01}

agil.method:
  <<: *method
  model: gaze_kedro.flight.learning.networks.gril.Agil

gabril.method:
  <<: *method
  model: gaze_kedro.flight.learning.networks.gabril.Gabril
  settings: {gaze_weight: 10, temperature: 50}

# These three differ in their gaze alone.
gril_plus.method: &plus
  <<: *method
  model: gaze_kedro.flight.learning.networks.plus.Plus
  settings: {gaze_weight: 0.5}

bc_plus.method:
  <<: *plus
  gaze: none

gril_plus_shuffled_gaze.method:
  <<: *plus
  gaze: shuffled

# For games. Gaze only tells it which sprite to keep in the middle of its view.
spotlight.method: &spotlight
  <<: *method
  model: gaze_kedro.flight.learning.networks.spotlight.Spotlight

spotlight_shuffled_gaze.method:
  <<: *spotlight
  gaze: shuffled
