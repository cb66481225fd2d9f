fly:
  policy: null  # a policies.json or policy.onnx; it flies as gril.flights says
