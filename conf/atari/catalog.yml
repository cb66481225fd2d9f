simulator:
  type: gaze_kedro.datasets.GymnasiumDataset
  id: ale_py:ALE/MsPacman-v5
  settings: {frameskip: 5}
  metadata: {kedro-viz: {layer: raw}}

# Ms. Pac-Man's mazes and moves are alike left and right, and up and down.
spotlight.method: {settings: {flips: true, temperature: 0.5}}
spotlight_shuffled_gaze.method: {settings: {flips: true, temperature: 0.5}}
