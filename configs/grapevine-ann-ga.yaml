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
responses:
  gal: {label: Gallic acid, unit: mg/kg}
  cat: {label: Catechin, unit: mg/kg}
  pc: {label: p-Coumaric acid, unit: mg/kg}
  rut: {label: Rutin, unit: mg/kg}
  iq: {label: Isoquercitrin, unit: mg/kg}
  mc: {label: m-Coumaric acid, unit: mg/kg}
  oc: {label: o-Coumaric acid, unit: mg/kg}
  com: {label: Coumarin, unit: mg/kg}
  res: {label: Resveratrol, unit: mg/kg}
  que: {label: Quercetin, unit: mg/kg}
  nar: {label: Naringenin, unit: mg/kg}
  kae: {label: Kaempferol, unit: mg/kg}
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
