# Two flavanones from citrus pomace: the default models on a 17-run Box-Behnken design.
# Data: Sci. Rep. 2020, doi:10.1038/s41598-020-76965-8 (CC BY 4.0).
dataset: ../data/citrus-pomace.csv
factors:
  temperature_c: {label: Temperature, unit: °C, step: 1}
  ethanol_pct: {label: Ethanol concentration, unit: "%", step: 1, limits: [0, 100]}
  liquid_solid_ml_g: {label: Liquid-to-solid ratio, unit: mL/g, step: 1}
responses:
  hesperidin_yield_pct: {label: Hesperidin yield, unit: "%"}
  narirutin_yield_pct: {label: Narirutin yield, unit: "%"}
