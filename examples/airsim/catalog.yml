# Copy into conf/local/catalog.yml, and replace the places with ones from your own level.
simulator:
  type: gaze_kedro.datasets.AirSimDataset
  client: airsim  # or cosysairsim
  scene: seen     # unseen, if the demonstrations were flown somewhere else
  truck: Truck
  starts:         # [north, east, down] in metres
    demonstration:
      - {drone: [0, 0, -3], truck: [28, 5, 0]}
    test:
      - {drone: [0, 10, -3], truck: [28, 5, 0], route: [[28, 65, 0], [88, 65, 0]]}
      - {drone: [5, -15, -3], truck: [28, 5, 0], route: [[28, 65, 0], [88, 65, 0]]}
