name: uci-leak
datasets:
- keep: [A1, A2, A3, A4, A5, A6, A7, A8, A9, A10, A11, A12, A13, A14]
  nominal: [A1, A2, A3, A4, A5, A6, A7, A8, A9, A10, A11, A12, A13, A14, class]
  name: australian
  path: australian-discretized.parquet
  target: class
  independent: true
- keep: [Clump_Thickness, Cell_Size_Uniformity, Cell_Shape_Uniformity, Marginal_Adhesion, Single_Epi_Cell_Size,
    Bare_Nuclei, Bland_Chromatin, Normal_Nucleoli, Mitoses]
  nominal: [Clump_Thickness, Cell_Size_Uniformity, Cell_Shape_Uniformity, Marginal_Adhesion, Single_Epi_Cell_Size,
    Bare_Nuclei, Bland_Chromatin, Normal_Nucleoli, Mitoses, Class]
  name: breast-w
  path: breast-w-discretized.parquet
  target: Class
  independent: true
- keep: [RIVER, LOCATION, ERECTED, PURPOSE, LENGTH, CLEAR-G]
  nominal: [RIVER, LOCATION, ERECTED, PURPOSE, LENGTH, CLEAR-G, T-OR-D]
  name: bridges-td
  path: bridges-td-discretized.parquet
  target: T-OR-D
  independent: true
- keep: [bkblk, bknwy, bkon8, bkona, bkspr, bkxbq, bkxcr, bkxwp, blxwp, bxqsq, cntxt, dsopp, dwipd, hdchk,
    katri, mulch, qxmsq, r2ar8, reskd, reskr, rimmx, rkxwp, rxmsq, simpl, skach, skewr, skrxp, spcop,
    stlmt, thrsk, wkcti, wkna8, wknck, wkovl, wkpos, wtoeg]
  nominal: [bkblk, bknwy, bkon8, bkona, bkspr, bkxbq, bkxcr, bkxwp, blxwp, bxqsq, cntxt, dsopp, dwipd,
    hdchk, katri, mulch, qxmsq, r2ar8, reskd, reskr, rimmx, rkxwp, rxmsq, simpl, skach, skewr, skrxp,
    spcop, stlmt, thrsk, wkcti, wkna8, wknck, wkovl, wkpos, wtoeg, class]
  name: chess
  path: chess-discretized.parquet
  target: class
  independent: true
- keep: [preg, plas, skin, insu, mass, pedi, age]
  nominal: [preg, plas, skin, insu, mass, pedi, age, class]
  name: diabetes
  path: diabetes-discretized.parquet
  target: class
  independent: true
- keep: [pericard_effusion, fract_shortening, epss, wall_motion_index]
  nominal: [pericard_effusion, fract_shortening, epss, wall_motion_index, still_alive]
  name: echo
  path: echo-discretized.parquet
  target: still_alive
  independent: true
- keep: [checking_status, duration, credit_history, purpose, credit_amount, savings_status, employment,
    personal_status, other_parties, property_magnitude, other_payment_plans, housing, job, own_telephone,
    foreign_worker]
  nominal: [checking_status, duration, credit_history, purpose, credit_amount, savings_status, employment,
    personal_status, other_parties, property_magnitude, other_payment_plans, housing, job, own_telephone,
    foreign_worker, class]
  name: german
  path: german-discretized.parquet
  target: class
  independent: true
- keep: [age, sex, chest, fasting_blood_sugar, resting_electrocardiographic_results, maximum_heart_rate_achieved,
    exercise_induced_angina, oldpeak, slope, number_of_major_vessels, thal]
  nominal: [age, sex, chest, fasting_blood_sugar, resting_electrocardiographic_results, maximum_heart_rate_achieved,
    exercise_induced_angina, oldpeak, slope, number_of_major_vessels, thal, class]
  name: heart
  path: heart-discretized.parquet
  target: class
  independent: true
- keep: [SEX, STEROID, ANTIVIRALS, FATIGUE, MALAISE, ANOREXIA, LIVER_BIG, LIVER_FIRM, SPLEEN_PALPABLE,
    SPIDERS, ASCITES, VARICES, BILIRUBIN, ALBUMIN, PROTIME, HISTOLOGY]
  nominal: [SEX, STEROID, ANTIVIRALS, FATIGUE, MALAISE, ANOREXIA, LIVER_BIG, LIVER_FIRM, SPLEEN_PALPABLE,
    SPIDERS, ASCITES, VARICES, BILIRUBIN, ALBUMIN, PROTIME, HISTOLOGY, Class]
  name: hepatitis
  path: hepatitis-discretized.parquet
  target: Class
  independent: true
- keep: [sex, on_thyroxine, query_on_thyroxine, on_antithyroid_medication, thyroid_surgery, query_hypothyroid,
    query_hyperthyroid, pregnant, sick, tumor, lithium, goitre, TSH_measured, TSH, T3_measured, T3, TT4_measured,
    TT4, T4U_measured, T4U, FTI_measured, FTI, TBG_measured]
  nominal: [sex, on_thyroxine, query_on_thyroxine, on_antithyroid_medication, thyroid_surgery, query_hypothyroid,
    query_hyperthyroid, pregnant, sick, tumor, lithium, goitre, TSH_measured, TSH, T3_measured, T3, TT4_measured,
    TT4, T4U_measured, T4U, FTI_measured, FTI, TBG_measured, class]
  name: hypothyroid
  path: hypothyroid-discretized.parquet
  target: class
  independent: true
- keep: [a01, a03, a04, a05, a06, a07, a08, a09, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20,
    a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, a33, a34]
  nominal: [a01, a03, a04, a05, a06, a07, a08, a09, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19,
    a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, a33, a34, class]
  name: ionosphere
  path: ionosphere-discretized.parquet
  target: class
  independent: true
- keep: [sepallength, sepalwidth, petallength, petalwidth]
  nominal: [sepallength, sepalwidth, petallength, petalwidth, class]
  name: iris-binary
  path: iris-binary-discretized.parquet
  target: class
  independent: true
- {name: mutagen, optional: true}
- {name: mutagen-f, optional: true}
- keep: [top-left-square, top-middle-square, top-right-square, middle-left-square, middle-middle-square,
    middle-right-square, bottom-left-square, bottom-middle-square, bottom-right-square]
  nominal: [top-left-square, top-middle-square, top-right-square, middle-left-square, middle-middle-square,
    middle-right-square, bottom-left-square, bottom-middle-square, bottom-right-square, Class]
  name: tic-tac-toe
  path: tic-tac-toe-discretized.parquet
  target: Class
  independent: true
- keep: [handicapped-infants, water-project-cost-sharing, adoption-of-the-budget-resolution, physician-fee-freeze,
    el-salvador-aid, religious-groups-in-schools, anti-satellite-test-ban, aid-to-nicaraguan-contras,
    mx-missile, immigration, synfuels-corporation-cutback, education-spending, superfund-right-to-sue,
    crime, duty-free-exports, export-administration-act-south-africa]
  nominal: [handicapped-infants, water-project-cost-sharing, adoption-of-the-budget-resolution, physician-fee-freeze,
    el-salvador-aid, religious-groups-in-schools, anti-satellite-test-ban, aid-to-nicaraguan-contras,
    mx-missile, immigration, synfuels-corporation-cutback, education-spending, superfund-right-to-sue,
    crime, duty-free-exports, export-administration-act-south-africa, Class]
  name: vote
  path: vote-discretized.parquet
  target: Class
  independent: true
- keep: [left-weight, left-distance, right-weight, right-distance]
  nominal: [left-weight, left-distance, right-weight, right-distance, class]
  name: balance
  path: balance-discretized.parquet
  target: class
  independent: true
- keep: [buying, maint, doors, persons, lug_boot, safety]
  nominal: [buying, maint, doors, persons, lug_boot, safety, class]
  name: car
  path: car-discretized.parquet
  target: class
  independent: true
- keep: [RI, Na, Mg, Al, Si, K, Ca, Ba]
  nominal: [RI, Na, Mg, Al, Si, K, Ca, Ba, Type]
  name: glass
  path: glass-discretized.parquet
  target: Type
  independent: true
- keep: [region-centroid-col, region-centroid-row, short-line-density-5, short-line-density-2, vedge-mean,
    vegde-sd, hedge-mean, hedge-sd, intensity-mean, rawred-mean, rawblue-mean, rawgreen-mean, exred-mean,
    exblue-mean, exgreen-mean, value-mean, saturation-mean, hue-mean]
  nominal: [region-centroid-col, region-centroid-row, short-line-density-5, short-line-density-2, vedge-mean,
    vegde-sd, hedge-mean, hedge-sd, intensity-mean, rawred-mean, rawblue-mean, rawgreen-mean, exred-mean,
    exblue-mean, exgreen-mean, value-mean, saturation-mean, hue-mean, class]
  name: image
  path: image-discretized.parquet
  target: class
  independent: true
- keep: [date, plant-stand, precip, temp, hail, crop-hist, area-damaged, severity, seed-tmt, germination,
    plant-growth, leaves, leafspots-halo, leafspots-marg, leafspot-size, leaf-shread, leaf-malf, leaf-mild,
    stem, lodging, stem-cankers, canker-lesion, fruiting-bodies, external-decay, mycelium, int-discolor,
    sclerotia, fruit-pods, fruit-spots, seed, mold-growth, seed-discolor, seed-size, shriveling, roots]
  nominal: [date, plant-stand, precip, temp, hail, crop-hist, area-damaged, severity, seed-tmt, germination,
    plant-growth, leaves, leafspots-halo, leafspots-marg, leafspot-size, leaf-shread, leaf-malf, leaf-mild,
    stem, lodging, stem-cankers, canker-lesion, fruiting-bodies, external-decay, mycelium, int-discolor,
    sclerotia, fruit-pods, fruit-spots, seed, mold-growth, seed-discolor, seed-size, shriveling, roots,
    class]
  name: soya
  path: soya-discretized.parquet
  target: class
  independent: true
- keep: [x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15, x16, x17, x18, x19, x20]
  nominal: [x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15, x16, x17, x18, x19, x20, class]
  name: waveform
  path: waveform-discretized.parquet
  target: class
  independent: true
- keep: [Alcohol, Malic_acid, Ash, Alcalinity_of_ash, Magnesium, Total_phenols, Flavanoids, Nonflavanoid_phenols,
    Proanthocyanins, Color_intensity, Hue, OD280/OD315_of_diluted_wines, Proline]
  nominal: [Alcohol, Malic_acid, Ash, Alcalinity_of_ash, Magnesium, Total_phenols, Flavanoids, Nonflavanoid_phenols,
    Proanthocyanins, Color_intensity, Hue, OD280/OD315_of_diluted_wines, Proline, class]
  name: wine
  path: wine-discretized.parquet
  target: class
  independent: true
algorithms:
- {name: apriori-sd, label: apriori-sd-leak}
- name: apriori-sd
  label: apriori-sd-closest-leak
  params: {stop: gain}
- {name: apriori-c, label: apriori-c-leak}
discretizer: kononenko
metrics: [COV, SUP, SIZE, SIG, WRACC, ACC, AUC]
validation: {folds: 10, repeats: 1, seed: 0}
baseline: apriori-sd-leak
fold_test: paired-t
dataset_test: paired-t
twins: apart
measure_on: test
count_default_rule: true
rule_cover: taken
time_limit: null
