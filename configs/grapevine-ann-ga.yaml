# The grapevine paper's GA-sized networks beside stepwise regression, on simulated data in that paper's layout.
# No number in the table is a measurement; benchmarks/simulate_grapevine.py made them all.
name: grapevine-ann-ga-simulated
dataset:
  path: ../data/grapevine-simulated.csv
  group: sample                                       # a sample's three assays share a fold
factors:
  cultivar: {type: categorical}
  organ: {type: categorical}
  harvest: {type: categorical}
  trc: {unit: mg GAE/kg, role: covariate}   # these three were measured, and cannot be set
  tfc: {unit: mg QE/kg, role: covariate}
  taa: {unit: mg AAE/kg, role: covariate}
responses: [gal, cat, pc, rut, iq, mc, oc, com, res, que, nar, kae]
normalization: minmax
validation: {scheme: holdout, test_size: 0.35}
models:
  stepwise: {family: stepwise, enter: 0.05, stay: 0.05}
  ann-ga:
    family: ann
    training: lm
    hidden: {min: 3, max: 10}
    activations: [tansig, purelin]
    epochs: 800
    tuner:
      method: ga
      target: topology
      population: 50
      generations: 500
      selection: roulette
      crossover: 0.85
      mutation: 0.01
      folds: 1                                        # sizes are scored on one split of the training rows
