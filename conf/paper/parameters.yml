splits:
  also_pooled: true

synthesis:
  ratios: [1, 2, 3, 5]
