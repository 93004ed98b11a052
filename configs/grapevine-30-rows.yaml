# Categorical factors and replicated samples: the 30 rows that the grapevine paper prints.
# Data: Front. Plant Sci. 2018, doi:10.3389/fpls.2018.00837 (CC BY 4.0).
dataset:
  path: ../data/grapevine-30-rows.csv
  group: [cultivar, organ, harvest]   # rows of one sample stay in one fold
factors:
  cultivar: {label: Cultivar, type: categorical}
  organ: {label: Organ, type: categorical}
  harvest: {label: Harvest month, type: categorical}
  trc: {label: TRC, unit: mg GAE/kg, role: covariate}   # these three were measured, and cannot be set
  tfc: {label: TFC, unit: mg QE/kg, role: covariate}
  taa: {label: TAA, unit: mg AAE/kg, role: covariate}
responses:
  gal: {label: Gallic acid, unit: mg/kg}
  rut: {label: Rutin, unit: mg/kg}
  que: {label: Quercetin, unit: mg/kg}
models:
  mean: {family: mean}
  stepwise: {family: stepwise}
  gp: {family: gp}
  lssvm: {family: lssvm}
