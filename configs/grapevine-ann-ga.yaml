# The grapevine paper's GA-sized networks beside stepwise regression, on simulated data in that paper's layout.
# No number in the table is a measurement; benchmarks/simulate_grapevine.py made them all.
name: grapevine-ann-ga-simulated
dataset:
  path: ../data/grapevine-simulated.csv
  group: sample                                       # a sample's three assays share a fold
factors:
  cultivar: {label: Cultivar, type: categorical}
  organ: {label: Organ, type: categorical}
  harvest: {label: Harvest month, type: categorical}
  trc: {label: TRC, unit: mg GAE/kg, role: covariate}   # these three were measured, and cannot be set
  tfc: {label: TFC, unit: mg QE/kg, role: covariate}
  taa: {label: TAA, unit: mg AAE/kg, role: covariate}
responses:                                            # as in the paper, these are predicted and not optimized
  gal: {label: Gallic acid, unit: mg/kg, goal: none}
  cat: {label: Catechin, unit: mg/kg, goal: none}
  pc: {label: p-coumaric acid, unit: mg/kg, goal: none}
  rut: {label: Rutin, unit: mg/kg, goal: none}
  iq: {label: Isoquercitrin, unit: mg/kg, goal: none}
  mc: {label: m-coumaric acid, unit: mg/kg, goal: none}
  oc: {label: o-coumaric acid, unit: mg/kg, goal: none}
  com: {label: Coumarin, unit: mg/kg, goal: none}
  res: {label: Resveratrol, unit: mg/kg, goal: none}
  que: {label: Quercetin, unit: mg/kg, goal: none}
  nar: {label: Naringenin, unit: mg/kg, goal: none}
  kae: {label: Kaempferol, unit: mg/kg, goal: none}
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
optimize: {model: ann-ga}                             # the report follows the networks for every response
report: {title: "Prediction of 12 grapevine phenolics with neural networks, on simulated data"}
