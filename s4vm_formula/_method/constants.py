"""The method's tuned constants: those that were chosen by how well they did, not derived.

Each section says on what data its values were chosen. The suites are those of docs/benchmarks.md,
less their untouched thirds. A change to any value here needs those benchmarks to be run again.
"""

# ---- The committee ------------------------------------------------------------------------------
# Chosen together, for mean accuracy and few large losses, on the two accuracy suites. They started
# from a prototype that had seen all of the sets. No record was kept of the values that were tried.

# How much is computed. These trade time for accuracy.
MOST_JUDGING_LABELS = 300  # labels that rank the members; of more, a sample does
N_FINALISTS = 4  # the best members by that sample, which are then fitted to all labels
LEAST_GRAPH_ROWS = 600  # unlabeled rows in the graphs and the search
N_FOLDS = 5  # of the labels, for members that have no closed form for a left-out label
N_LANDMARKS = 96  # rows on which a kernel's usual value is measured
MOST_COLUMNS = 512  # that the experts look at
MOST_AXES = 256  # principal components

# A member's weight before the labels are seen, if it is not 1.
MEMBER_PRIORS = {
    "low-density search": 1.6,
    "model's kernel": 0.5,
    "whitened linear": 1.5,
    "steps": 1.5,
    "graph": 0.6,
}
# A member's weight is its prior times (error + luck) ** -sharpness, and with l labels the sharpness
# is SHARPNESS_SLOPE * sqrt(l) - SHARPNESS_OFFSET. So more labels make the choice more decisive.
SHARPNESS_SLOPE, SHARPNESS_OFFSET = 2.65, 5.1
FEWEST_COUNTED_LABELS = 10  # fewer count as this many, or even a clear gap would be distrusted
MOST_LUCK, LEAST_LUCK = 0.1, 0.01  # the least is for a boundary that no unlabeled row lies near
SKILL_FOR_CREDIT = 0.2  # the least luck needs an error this far below a constant's; set by argument
NEAR_BOUNDARY = 0.4  # a row is near one if its class leads by under this share of the mean lead
LEAST_WEIGHT = 0.05  # as a share of the largest; a lighter member is dropped
SCORE_OVERSHOOT = 0.3  # how far a member's score may lie beyond the targets

# The guard.
PLAUSIBLE_WEIGHT = 2 / 3  # a member with this share of the largest weight is a separator
GUARD_MARGIN = 1.7  # the lead that a change needs, in uncertainties times log(risk_aversion)

# The experts. Their kernels have a variance of 1, and a noise is a ridge's penalty on that scale.
RIDGE_NOISES = 0.03, 0.15, 0.6, 2.0  # an expert is the average over these, by their likelihood
QUICK_NOISE = 0.3  # of a ridge that only guides the search or a learned metric
LEVEL_SIZE = 1.2  # what a level's indicator counts for, beside a standardized number
TWO_LEVEL_SIZE = 2.0  # the same for the one indicator of two levels
WIDEST_NORMAL_SCORE, N_NORMAL_SCORES = 2.05, 9  # ranks run from the 2nd percentile to the 98th
SHARED_UNIT = 0.4  # columns share a unit if about this share of them carries their variance
WHITENING_DAMPING = 10  # an axis with under 1 / this of the mean variance is not blown up
FIRST_AXES_POWER = 3  # a component, which has its spread once, is multiplied by this power of it
WHITENED_GAMMA = 0.5  # of the radial kernel on whitened rows
STEPS_PER_COLUMN, MOST_STEPS = 7, 512  # thresholds
GRAPH_NEIGHBOURS, GRAPH_AXES = 8, 40
GRAPH_SHIFT = 0.003  # t in the graph's kernel (L + t) ** -2
LAPLACE_HEIGHT, LAPLACE_RATE = 3, 0.5  # of the kernel in a learned metric
# A learned metric stretches a direction by one of these powers of its mean squared gradient.
GENTLE_POWER, SHARP_POWER, MIXING_POWER = 0.2, 0.5, 0.15
WEIGHING_FLOOR, MIXING_FLOOR = 0.01, 0.03  # as shares of the mean, so that no direction vanishes
MOST_MIXED_COLUMNS = 70

# The search as a member.
SEARCH_COST = 3.0  # stands in for `cost` when `cost_unlabeled` is "auto"
SEARCH_MOVES = 30  # of annealing
SCORE_PER_MARGIN, WIDEST_MARGIN = 0.3, 1.2  # from its SVMs' margins to a member's scores

# Probabilities are the softmax of the scores times a temperature. Its prior is USUAL_TEMPERATURE
# for 30 labels in two classes, and follows these powers of the labels, the classes and the error.
USUAL_TEMPERATURE = 2.4
TEMPERATURE_POWERS = 0.11, 0.59, -0.24
TEMPERATURE_DEVIATION = 0.3  # of the prior, in the temperature's logarithm
EVEN_LABELS = 1.2  # labels were chosen by class if no class has over this many times another's
TRUST_IN_EVEN_SHARES = 6  # with this many labels a class, even shares make up half the estimate

# The imitations of the committee. A noise is a share of the kernel's variance.
IMITATING_SVM_NOISE = 0.05
SURROGATE_NOISE = 0.003
SURROGATE_REACH = 2  # of its kernel, in root mean squared distances

# ---- The surrogate (committee/imitation.py, predictors/surrogate.py) -----------------------------
# The weights' power was chosen among ranks, standardized columns, powers of 0.25 and 0.5, full
# linear maps and a city-block kernel, on 13 tuning sets with 100 and 1,000 labels. The others were
# set once, for speed or by argument.

SURROGATE_TRIAL_ROWS = 300  # on which the features are weighted, and judged against scaled rows
# Its unlabeled rows, chosen on 12 tuning sets, where two thirds as many lost 0.1 points. On 26 sets
# of up to 9,000 rows, its labels were 0.04 points behind the members' own, and at worst 1.5.
SURROGATE_DRAWN_ROWS, SURROGATE_BOUNDARY_ROWS = 400, 200
# Both grow by this factor between these widths, and for any text or vector. Without it, wide tables
# lost up to 2 points; with a factor of 2, real guesses of texts lost 0.1.
WIDE_TABLE_FACTOR, WIDE_TABLE_COLUMNS = 3, (50, 125)
INDICATOR_WIDTH = 0.5  # of a level's column, beside a number's 1; set by argument
SURROGATE_POWER, SURROGATE_FLOOR = 0.5, 0.003  # as SHARP_POWER and WEIGHING_FLOOR
# The plain SVM's class is lifted from where it leads by LIFT_BELOW in the logits, to where another
# class leads by LIFT_ABOVE margins.
LIFT_BELOW, LIFT_ABOVE = 0.1, 1.5

# ---- Texts and vectors (committee/embeddings.py) -------------------------------------------------
# Chosen on the seven tuning sets of texts, starting from a prototype that had seen all eleven.

WORDS_POWER, VECTOR_POWER = 2.0, 1.5  # to which the spreads of the principal axes are raised
WORDS_SHARE = 1 / 3  # of a text's variance, beside a sentence model
EMBEDDING_GAMMA = 0.5  # of the radial kernel
SMOOTHING_NEIGHBOURS = 20
SMOOTHING_STEPS, SMOOTHING_PULL = 5, 0.85  # each step moves a row this far toward its neighbours
COLUMNS_BESIDE_EMBEDDINGS = 0.2  # a factor on the prior of each expert for the other columns
# The plain SVM is weak on texts, so the guard's margin shrinks to this share as their experts take
# the weight. On the tuning sets, no fit lost over 5 points even with no margin.
GUARD_FOR_EMBEDDINGS = 0.4

# The plain SVM's `cost` if there is a text. A text's rows are nearly at right angles, so at a cost
# of 1 it cannot fit its own labels, and gives most rows one class.
COST_WITH_TEXT = 10.0

# ---- Guesses and descriptions (guesses/) ---------------------------------------------------------
# Chosen on the tuning part of the benchmark of guesses, with 20 and 100 labels. The guard's
# were chosen for few losses with 10 and 20 labels; the others hardly move the mean gain.

OPINION_TEMPERATURE = 3  # from a ridge's scores to log odds, with two classes
USUAL_GUESS_ODDS = 3  # that a guess is right
# The mean and the deviation of each opinion's weight, before any label is seen.
WITH_GUESS_PRIORS = {
    "GUESS": (0.6, 0.5),
    "OTHER_GUESSES": (0.4, 0.5),
    "DESCRIPTIONS": (0.1, 0.3),
    "LABELS": (0.4, 0.35),
    "CORRECTION": (0.6, 0.4),
}
WITHOUT_GUESS_PRIORS = {
    "OTHER_GUESSES": (0.8, 0.6),
    "DESCRIPTIONS": (0.1, 0.3),
    "LABELS": (0.4, 0.35),
    "CORRECTION": (0.6, 0.4),
}
DESCRIBED_PRIORS = {"DESCRIPTIONS": (0.25, 0.4), "LABELS": (0.8, 0.3), "CORRECTION": (0.3, 0.3)}
LATER_GUESS_TRUST = 0.5  # a factor on those means, for a source after the first; set by argument
CORRECTION_VARIANCE = 0.15  # that each opinion adds to the correction's kernel, beside a noise of 1
FAINT_OPINION = 0.01  # scores with less than this squared length are not blown up for it

# The ridges on the guesses. A view's weight is its error to the power of -GUESS_SHARPNESS.
GUESS_NOISES = 0.1, 0.5, 2.5, 12, 60
GUESS_LANDMARKS = 200
GUESS_SHARPNESS, LEAST_GUESS_WEIGHT = 100, 0.2

# The guard.
PLAUSIBLE_DEVIATIONS = 1.2  # how far a separator's weights lie from the best ones
GUESS_MARGIN = 1.1  # in deviations of a lead, times log(risk_aversion)
# A gain on the labels counts beyond GUESS_LUCK deviations, and GUESS_PROOF more leave a third of
# the margin.
GUESS_LUCK, GUESS_PROOF = 1, 1.5
FEW_TESTED_GUESSES = 20  # with this many labeled guesses, the margin is sqrt(2) as wide

ASKING_SAME_GUESS = 0.5  # of the kernel between rows with one guess, when asking; set by argument

# Descriptions.
DESCRIPTION_WORDS = 0.25  # what a description's words count for, beside a sentence model
DESCRIPTION_ROUNDS, DESCRIPTION_TEMPERATURE, DESCRIPTION_NOISE = 2, 2, 1.5
DESCRIPTION_LEARNED_SHARE = 0.5  # of the scores; the rest is the likeness to the descriptions
DESCRIPTION_SHARES = 0.5  # how far a class scores for being common

# ---- Tuning a sentence model (_fitting/text_tuning/) ---------------------------------------------
# Chosen with all-MiniLM-L6-v2 and 100 labels, on the tuning sets of texts and of tones. These did
# no better: more rounds, larger batches, no dropout, dropped words, a rate for each layer, inferred
# labels in a second pass, and a prior on the weight. The mean of the folds' weights, in place of a
# last tuning on all labels, lost a point.

# The tuned model's weight is scaled from 0 to 1 between these counts of distinct labeled texts.
TUNING_LABELS, TUNING_LABELS_PER_CLASS = (16, 40), (2, 4)
TUNING_FOLDS = 3
LEAST_TUNED_WEIGHT = 0.1  # set by argument
SKILL_FOR_TUNING = 0.03  # the full weight needs an error this far below a constant's; by argument
TUNING_ROUNDS, MOST_TUNING_STEPS = 3, 200  # passes over the labels, and the steps of them all
TUNING_BATCH_SIZES = 8, 32  # the least, and the most to which it grows in order to keep the rounds
TUNING_BLUR = 0.15  # of the lengths by which texts are batched, in their logarithm
TUNING_RATE, TUNING_WARM_UP = 1.3e-4, 0.1  # Adam's highest, and the share of steps that lead to it
TUNING_SHARPNESS = 3  # a logit is this times a cosine
TUNING_TOKENS, TUNED_TOKENS = 64, 128  # of a text that are learned from, and that are then read
TUNING_CHARACTERS = 300  # about as many as are learned from
TUNING_NOISE = 0.3  # of a head, on rows of length 1
TUNING_FOLLOWING_NOISE = 0.1  # of the head that follows the smoothed expert
MOST_TUNING_LABELS_IN_HEAD = 2500

# ---- Many classes --------------------------------------------------------------------------------
# Chosen on Gaussian blobs in 30 to 250 classes and on Banking77, and checked on the tuning sets of
# the two suites.

WRONG_LABELS_MIDPOINT = 25  # with about this many classes, they count as much as the squared error
# With more classes, labels are left out by folds, and the search fits one ridge in place of an SVM
# for each pair. The searches were level at 30; the SVMs led with 11 or fewer, the ridge with 100.
MOST_FEW_CLASSES = 30
GRAPH_ROWS_PER_CLASS, GRAPH_AXES_PER_CLASS = 10, 2  # if these make more than the usual numbers
RIDGE_SEARCH_WEIGHT, RIDGE_SEARCH_ROUNDS = 0.5, 6  # the weight is an unlabeled row's
WRONG_LABELS_SHARPNESS = 0.2  # a factor on the sharpness, where they count alone
JUDGES_PER_CLASS, MOST_JUDGES_FOR_CLASSES = 8, 1000  # if that makes more than MOST_JUDGING_LABELS

# ---- Tests of significance -----------------------------------------------------------------------
# Set by argument, and checked only on the cases in tests/.

# Of too many columns, the labels may choose those so strong that chance would give this many.
CHANCE_COLUMNS = 0.5
# A column is left out if the labels cover under this share of the unlabeled rows, and random
# labels would do so in any column with under this chance.
LEAST_COVERED_SHARE, UNCOVERED_CHANCE = 0.5, 1e-4
# Labels beyond the method's sample refute it by this many standard deviations if they are few, and
# by less as they come to outnumber the sample. At most this share and number of all labels judge.
SPARE_DEVIATIONS = 3
SPARE_SHARE, MOST_SPARE_LABELS = 0.2, 5000

# ---- Which rows to label next -------------------------------------------------------------------
# Chosen on the benchmark of advice. The sharpness was then chosen among 1.5, 3 and 4, on batches
# of 20 from the tuning sets and texts. More local kernels did no better.
ASKING_NOISE = 0.6  # of a label, in the Gaussian process
ASKING_SHARPNESS = 1.5  # with which a row's importance falls away from a boundary
ASKING_TEMPERATURE = 4  # turns scores into the chance that a row is of a rare class
ASKING_RARE_WORTH = 6  # of a row that is surely of a rare class, beside one on a boundary

# ---- The published search, under "auto" (separators/) --------------------------------------------
# These came with the automatic settings. Unless an entry says more, the values that were tried and
# the data that chose among them are not recorded.

# What all labeled rows together cost at least, for a kernel of unit variance. At a cost of 1 a
# row, the cheapest separator gives up on a few labels.
LEAST_TOTAL_LABELED_COST = 120
# The unlabeled rows' total cost, as a share of the labeled rows'. At a high one, any labeling fits.
UNLABELED_COST_SHARE = 0.4
# Rows added to each class's count, to pull the shares of a few labels toward equal ones.
PSEUDO_COUNT = 2
# The paper's beta, if `class_prior` is given and `balance` is not: shares may move by half of it.
BETA_AROUND_PRIOR = 0.1
# A baseline that gives this share of the rows to one class stands, unless the separators make
# under this share of that class's errors on left-out labels. The rule was added as nearly all
# losses on noisy data came from such baselines.
ONE_SIDED_SHARE = 0.8
ONE_SIDED_ERROR_SHARE = 2 / 3
# Annealing, whose start and move the paper leaves open: the share of a separator's labels that is
# shuffled at the start, and the least and greatest share that one move shuffles.
ANNEALING_START_SHARE = 0.4
ANNEALING_MOVE_SHARES = 0.05, 0.25
# The least cost of a safe label in step 5, high enough for the SVM to keep it.
SAFE_LABEL_COST = 100.0
# With a linear kernel, step 5's costs shrink once the columns' mean variance is above this, to
# bound the solver's time.
LARGE_COLUMN_VARIANCE = 10

# ---- Wild rows (_fitting/rows/wild.py) -----------------------------------------------------------
# How these were chosen is not recorded.

# A wild row lies this many times as far from its column's median as the next nearer row.
WILD_GAP = 4
# At most this share of the rows are wild on their own, though this many always may be.
WILD_MAX_SHARE = 0.05
WILD_ALWAYS_ALLOWED = 5
# A smaller table has no wild rows.
WILD_MIN_TABLE_ROWS = 20
# A column has at most this many codes for missing, which are in at least this many rows.
MISSING_CODE_MAX_VALUES = 2
MISSING_CODE_MIN_ROWS = 3
# With codes in a greater share of the rows, the rest would no longer stand for the table.
MISSING_CODE_MAX_SHARE = 1 / 3
# Among m distinct values, a code's gap is wider by the factor 1 + this / m.
MISSING_CODE_FEW_VALUES = 10

# ---- Platt's sigmoids (_fitting/scoring/calibration.py) ------------------------------------------

# The median of the log-normal prior on a sigmoid's slope: a row on the margin gets a probability
# of 0.88. How it was chosen is not recorded.
SIGMOID_PRIOR_SLOPE = 2.0

# ---- Rows unlike every label (_labels/) ----------------------------------------------------------
# How these were chosen is not recorded. benchmarks/audit.py measures their effect.

# The rows that stand for all in the graph, and the neighbours that each is linked to.
UNFAMILIAR_LANDMARKS = 1000
UNFAMILIAR_NEIGHBOURS = 10
# The random walk's longest length, and its chance of going on after each step.
WALK_STEPS = 60
WALK_CONTINUATION = 0.95
# In an unfamiliar group, the walk meets labels at under this share of their overall rate.
UNFAMILIAR_LABEL_RATE = 0.6
# A group is reported if its size promises this many labels, each weighed by how cut off it is.
UNFAMILIAR_MISSING_LABELS = 2.6
