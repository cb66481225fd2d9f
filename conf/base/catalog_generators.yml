# Every entry named <name>.generator gets its own branch. Add yours in conf/local/catalog.yml.

_generator: &generator
  type: gaze_kedro.datasets.GeneratorDataset
  metadata: {kedro-viz: {layer: raw}}

scanpath.generator:
  <<: *generator
  model: gaze_kedro.generators.scanpath.ScanpathGenerator

# For sharing: export uses it, and blurs it further until it is safe enough.
population.generator:
  <<: *generator
  enabled: false
  model: gaze_kedro.generators.population.PopulationGenerator
  settings: {blur: 0.04}

ctgan.generator:
  <<: *generator
  model: sdv.single_table.CTGANSynthesizer
  steps: 500

copulagan.generator:
  <<: *generator
  enabled: false
  model: sdv.single_table.CopulaGANSynthesizer
  steps: 1000

# An approximation of Gretel's hosted CTGAN: SDV's, with the settings Gretel published in 2022.
gretel_ctgan.generator:
  <<: *generator
  enabled: false
  model: sdv.single_table.CTGANSynthesizer
  steps: 600
  settings:
    generator_dim: [1024, 1024]
    discriminator_dim: [1024, 1024]
    generator_lr: 0.0001
    discriminator_lr: 0.00033
    batch_size: 600
