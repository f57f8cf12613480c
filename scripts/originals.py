"""Read each UCI original out of the unpacked archives, with UCI's names for columns and values."""

from pathlib import Path

import arff
import numpy as np
import pandas as pd
import rdata


def numbered(prefix: str, count: int) -> str:
    return " ".join(f"{prefix}{number}" for number in range(1, count + 1))


# By file name, for files without a header or with a cryptic one.
COLUMNS = {
    "australian": numbered("A", 14) + " class",
    "balance-scale": "class left-weight left-distance right-weight right-distance",
    "BreastCancer": """Id Clump_Thickness Cell_Size_Uniformity Cell_Shape_Uniformity
        Marginal_Adhesion Single_Epi_Cell_Size Bare_Nuclei Bland_Chromatin Normal_Nucleoli Mitoses
        Class""",
    "car": "buying maint doors persons lug_boot safety class",
    "chess": """bkblk bknwy bkon8 bkona bkspr bkxbq bkxcr bkxwp blxwp bxqsq cntxt dsopp dwipd hdchk
        katri mulch qxmsq r2ar8 reskd reskr rimmx rkxwp rxmsq simpl skach skewr skrxp spcop stlmt
        thrsk wkcti wkna8 wknck wkovl wkpos wtoeg class""",
    "contraceptive": """Wifes_age Wifes_education Husbands_education Number_of_children_ever_born
        Wifes_religion Wifes_now_working? Husbands_occupation Standard-of-living_index
        Media_exposure Contraceptive_method_used""",
    "crx": numbered("A", 15) + " class",
    "ecoli": "name mcg gvh lip chg aac alm1 alm2 class",
    "flag": """country landmass zone area population language religion bars stripes colours red
        green blue gold white black orange mainhue circles crosses saltires quarters sunstars
        crescent triangle icon animate text topleft botright""",
    "haberman": """Age_of_patient_at_time_of_operation Patients_year_of_operation
        Number_of_positive_axillary_nodes_detected Survival_status""",
    "heart": """age sex chest resting_blood_pressure serum_cholestoral fasting_blood_sugar
        resting_electrocardiographic_results maximum_heart_rate_achieved exercise_induced_angina
        oldpeak slope number_of_major_vessels thal class""",
    "hepatitis": """Class AGE SEX STEROID ANTIVIRALS FATIGUE MALAISE ANOREXIA LIVER_BIG LIVER_FIRM
        SPLEEN_PALPABLE SPIDERS ASCITES VARICES BILIRUBIN ALK_PHOSPHATE SGOT ALBUMIN PROTIME
        HISTOLOGY""",
    "hypothyroid": """class age sex on_thyroxine query_on_thyroxine on_antithyroid_medication
        thyroid_surgery query_hypothyroid query_hyperthyroid pregnant sick tumor lithium goitre
        TSH_measured TSH T3_measured T3 TT4_measured TT4 T4U_measured T4U FTI_measured FTI
        TBG_measured TBG""",
    "letter": """x-box y-box width high onpix x-bar y-bar x2bar y2bar xybar x2ybr xy2br x-ege xegvy
        y-ege yegvx class""",
    "mushroom": """cap-shape cap-surface cap-color bruises? odor gill-attachment gill-spacing
        gill-size gill-color stalk-shape stalk-root stalk-surface-above-ring
        stalk-surface-below-ring stalk-color-above-ring stalk-color-below-ring veil-type veil-color
        ring-number ring-type spore-print-color population habitat class""",
    "newthyroid": "T3resin Thyroxin Triiodothyronine Thyroidstimulating TSH_value Class",
    "nursery": "parents has_nurs form children housing finance social health class",
    "optdigits": numbered("input", 64) + " class",
    "promoters": " ".join(f"p{place}" for place in range(-50, 8) if place) + " class",
    "Sonar": numbered("attribute_", 60) + " Class",
    "splice": numbered("attribute_", 60) + " Class",
    "tic-tac-toe": """top-left-square top-middle-square top-right-square middle-left-square
        middle-middle-square middle-right-square bottom-left-square bottom-middle-square
        bottom-right-square Class""",
    "wine": """Alcohol Malic_acid Ash Alcalinity_of_ash Magnesium Total_phenols Flavanoids
        Nonflavanoid_phenols Proanthocyanins Color_intensity Hue OD280/OD315_of_diluted_wines
        Proline class""",
    "yeast": "sequence_name mcg gvh alm mit erl pox vac nuc class",
}
# UCI's notes say that 1 is "no" throughout, which would make every symptom protect from death.
ONE_IS_YES = """ANTIVIRALS FATIGUE MALAISE ANOREXIA LIVER_FIRM SPLEEN_PALPABLE SPIDERS ASCITES
    VARICES"""
ONE_IS_NO = "STEROID LIVER_BIG HISTOLOGY"
VALUES = {
    "dermatology": {"class": {"psoriasis": "1"}},
    "haberman": {"Survival_status": {"negative": "1", "positive": "2"}},
    "heart": {
        "class": {"1": "absent", "2": "present"},
        "fasting_blood_sugar": {"0": "normal", "1": "high"},
        "exercise_induced_angina": {"0": "no", "1": "yes"},
    },
    "hepatitis": {
        "Class": {"1": "DIE", "2": "LIVE"},
        "SEX": {"1": "male", "2": "female"},
        **{column: {"1": "yes", "2": "no"} for column in ONE_IS_YES.split()},
        **{column: {"1": "no", "2": "yes"} for column in ONE_IS_NO.split()},
    },
    "promoters": {"class": {"pp": "+", "mm": "-"}},
    "Sonar": {"Class": {"M": "Mine", "R": "Rock"}},
}


def read_original(root: Path, files: str) -> pd.DataFrame:
    """The original as a table of text, from the files under `root` that match a pattern."""
    table = pd.concat(map(read_file, sorted(root.glob(files))), ignore_index=True)
    name = Path(files).name.split(".")[0]
    if name in COLUMNS:
        table.columns = COLUMNS[name].split()
    elif name == "dermatology":
        table.columns = [*table.columns[:-2].str.replace(" ", "_"), "Age", "class"]
    elif name == "vehicle":
        table.columns = [*table.columns[:-1], "Class"]
    if name == "australian":
        table = mend_australian(table, read_original(root, "Orange/datasets/crx.tab"))
    elif name == "heart":
        table = mend_heart(table, read_original(root, "Orange/datasets/heart_disease.tab"))
    return table.replace(VALUES.get(name, {}))


def read_file(path: Path) -> pd.DataFrame:
    as_written = {"dtype": "str", "keep_default_na": False, "na_values": ["?", ""]}
    if path.suffix == ".arff":
        content = arff.loads(path.read_text("utf-8"))
        table = pd.DataFrame(content["data"], columns=[name for name, _ in content["attributes"]])
    elif path.suffix == ".rda":
        table = rdata.read_rda(path, default_encoding="ascii")[path.stem]
    elif path.suffix == ".tab":  # Orange: names, then a row of types and a row of roles
        table = pd.read_csv(path, sep="\t", skiprows=[1, 2], **as_written)
    else:  # UCI and KEEL: commas or blanks between values, and KEEL's header lines start with @
        table = pd.read_csv(
            path, sep=r"[,\s]+", engine="python", header=None, comment="@", **as_written
        )
    return table.astype("str").apply(lambda column: column.str.strip())


def mend_australian(australian: pd.DataFrame, crx: pd.DataFrame) -> pd.DataFrame:
    """Find each applicant in crx by the digits of three numbers, and take the numbers from it."""
    broken = ["A2", "A3", "A7"]
    # Statlog filled in the missing ages with their mean.
    whole = crx[["A2", "A3", "A8"]].set_axis(broken, axis=1).fillna({"A2": "31.57"})

    def digits(numbers: pd.DataFrame) -> pd.DataFrame:
        return numbers.map(lambda text: int(f"{float(text):g}".replace(".", "")))

    found = look_up(digits(australian[broken]), digits(whole), whole.astype(float))
    return australian.assign(**found.astype("str"))


def mend_heart(heart: pd.DataFrame, cleveland: pd.DataFrame) -> pd.DataFrame:
    """Find each patient in the Cleveland data by four measurements; take oldpeak and the names."""
    ours = ["age", "resting_blood_pressure", "serum_cholestoral", "maximum_heart_rate_achieved"]
    theirs = ["age", "rest SBP", "cholesterol", "max HR"]
    taken = {
        "ST by exercise": "oldpeak",
        "gender": "sex",
        "chest pain": "chest",
        "rest ECG": "resting_electrocardiographic_results",
        "thal": "thal",
    }
    values = cleveland[list(taken)].rename(columns=taken)
    return heart.assign(
        **look_up(heart[ours].astype(float), cleveland[theirs].astype(float), values)
    )


def look_up(wanted: pd.DataFrame, keys: pd.DataFrame, values: pd.DataFrame) -> pd.DataFrame:
    """The row of `values` for each wanted key. Fails on a key that is absent or ambiguous."""
    known = pd.concat([keys, values], axis=1, keys=["key", "value"]).drop_duplicates()
    by_key = known["value"].set_axis(pd.MultiIndex.from_frame(known["key"]))
    return by_key.loc[list(wanted.itertuples(index=False, name=None))].set_axis(wanted.index)


def draw_waveform(rows: int = 5000) -> pd.DataFrame:
    """Breiman et al. (1984): each class mixes two of three triangular waves, plus unit noise."""
    random = np.random.RandomState(0)  # unlike Generator, its stream is frozen across versions
    classes = random.randint(3, size=rows)
    centres = np.array([(7, 15), (7, 11), (11, 15)])[classes]
    waves = np.maximum(6 - abs(np.arange(1, 22) - centres[:, :, None]), 0)
    weight = random.uniform(size=(rows, 1))
    values = weight * waves[:, 0] + (1 - weight) * waves[:, 1] + random.normal(size=(rows, 21))
    table = pd.DataFrame(values.round(2) + 0.0, columns=numbered("x", 21).split())  # no -0
    return table.assign(**{"class": classes}).astype("str")
