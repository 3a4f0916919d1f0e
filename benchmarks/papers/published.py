"""The figures in the two sources.

Y.-P. Yang, "A consistency contribution based Bayesian network model for medical diagnosis", J. Biomedical
Science and Engineering 3 (2010) 488-495; and F. Jensen's 2008 slides on Su and Zhang's "Full Bayesian Network
Classifiers".
"""

# Our candidate, and the paper's name for what it stands in for.
COLUMNS = {
    "and": "CCBN (AND)",
    "or": "CCBN (OR)",
    "hill_climbing": "HC-BN",
    "lookahead": "LAGD-BN",
    "annealing": "SA-BN",
    "naive_bayes": "Naive Bayes",
    "nearest": "IB1",
    "tree": "C4.5",
}

# Table 2. Rerunning Weka gives .074 for naive Bayes on sick (printed .165), and .004 for C4.5 on
# hypothyroid (printed .042).
ERROR = {
    "colic": (0.168, 0.179, 0.179, 0.185, 0.155, 0.220, 0.188, 0.147),
    "sick": (0.021, 0.022, 0.022, 0.021, 0.023, 0.074, 0.038, 0.012),
    "hypothyroid": (0.008, 0.008, 0.010, 0.010, 0.008, 0.047, 0.085, 0.004),
    "diabetes": (0.236, 0.236, 0.247, 0.247, 0.257, 0.237, 0.298, 0.262),
    "spectf": (0.208, 0.216, 0.234, 0.223, 0.227, 0.335, 0.283, 0.253),
    "mammographic": (0.168, 0.168, 0.169, 0.169, 0.170, 0.175, 0.253, 0.176),
}

# Table 3. Its hypothyroid row is about a class with two rows, and compares with nothing here.
AUC = {
    "colic": (0.880, 0.876, 0.874, 0.873, 0.890, 0.842, 0.795, 0.813),
    "sick": (0.965, 0.964, 0.958, 0.959, 0.960, 0.925, 0.804, 0.951),
    "hypothyroid": None,
    "diabetes": (0.799, 0.799, 0.807, 0.807, 0.800, 0.819, 0.662, 0.751),
    "spectf": (0.795, 0.746, 0.765, 0.772, 0.799, 0.849, 0.620, 0.592),
    "mammographic": (0.898, 0.898, 0.897, 0.897, 0.897, 0.894, 0.744, 0.855),
}

# Table 5: error, sensitivity, specificity, PPV and NPV.
HYPERTENSION = {
    "and": (0.163, 0.553, 0.942, 0.779, 0.851),
    "or": (0.163, 0.553, 0.942, 0.779, 0.851),
    "hill_climbing": (0.164, 0.553, 0.940, 0.772, 0.851),
    "lookahead": (0.164, 0.555, 0.941, 0.776, 0.852),
    "annealing": (0.164, 0.550, 0.942, 0.777, 0.850),
    "naive_bayes": (0.198, 0.555, 0.892, 0.656, 0.845),
    "nearest": (0.329, 0.309, 0.805, 0.369, 0.759),
    "tree": (0.186, 0.520, 0.922, 0.711, 0.839),
}

# Section 5.3, for the columns of our table that have a counterpart.
RISK_FACTORS = {
    "age_years": "kept",
    "bmi": "kept",
    "education": "kept",
    "marital_status": "kept",
    "milk": "kept (dairy)",
    "moderate_exercise": "one of three exercise columns kept",
    "vigorous_exercise": "one of three exercise columns kept",
    "ethnicity": "dropped (nationality)",
}

# FBC's wins, draws and losses on 33 tables: the slides' rival, then the counts for accuracy and for AUC.
FBC = {
    "aode": ("AODE", "8/22/3", "7/22/4"),
    "hill_climbing": ("HGC", "4/27/2", "6/25/2"),
    "tan": ("TAN", "6/27/0", "9/24/0"),
    "nbtree": ("NBTree", "6/27/0", "8/24/1"),
    "tree": ("C4.5", "11/19/3", "25/7/1"),
    "svm": ("SMO", "6/24/2", "10/20/3"),
}
