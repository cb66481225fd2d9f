# Each GAN trains for at least `steps`, and then until it reaches the KS that the paper reports for it.
ctgan.generator: {target_ks: 0.73, steps: 500, max_steps: 4000}
copulagan.generator: {enabled: true, target_ks: 0.83, steps: 500, max_steps: 4000}
gretel_ctgan.generator: {enabled: true, target_ks: 0.90, steps: 600, max_steps: 3000}

# What gaze adds is small, and takes more seeds to show.
gril_plus.method: {seeds: 8}
bc_plus.method: {seeds: 8}
gril_plus_shuffled_gaze.method: {seeds: 8}
