# Categorical factors and replicated samples: the 30 rows that the grapevine paper prints.
# Data: Front. Plant Sci. 2018, doi:10.3389/fpls.2018.00837 (CC BY 4.0).
dataset:
  path: ../data/grapevine-30-rows.csv
  group: [cultivar, organ, harvest]   # rows of one sample stay in one fold
factors:
  cultivar: {type: categorical}
  organ: {type: categorical}
  harvest: {type: categorical}
  trc: {role: covariate}   # these three were measured, and cannot be set
  tfc: {role: covariate}
  taa: {role: covariate}
responses: [gal, rut, que]
models:
  mean: {family: mean}
  stepwise: {family: stepwise}
  gp: {family: gp}
  lssvm: {family: lssvm}
