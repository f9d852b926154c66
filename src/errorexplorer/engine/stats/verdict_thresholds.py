"""Every threshold that decides a verdict, with its reason. docs/methods.md gives the methods."""

from errorexplorer.tasks.losses import Loss

# How the 5% is spent.

# One call spends this much on false findings, and every interval leaves it out.
ALPHA = 0.05
# The segment search's 4%, by what it looks for. The commonest faults get the most.
SEARCH_ALPHAS = {"spread": 0.02, "bias": 0.012, "tail": 0.005, "level": 0.003}
# An interval's search takes this much from the others.
COVERAGE_SEARCH_ALPHA = 0.012
# Each other kind of finding gets this much of the last 1%.
FINDING_ALPHA = 0.002
# For each of a comparison's two searches; its overall verdict spends the rest.
CHANGE_SEARCH_ALPHA = 0.01

# How clear is clear.

# A rule that the search has confirmed on a bounded score must show this in its own units too.
CLEAR_T = 3
# The bias of all rows has no search behind it, and gets p = 0.001.
CLEAR_BIAS_T = 3.3
# Among groups, where the rows alone have already made the bias clear.
CLEAR_BIAS_T_OF_GROUPS = 2.5
# For a test that backs another: the sign test of groups, and a driver's likely cause.
CLEAR_P = 0.001
# Curves this clear are told apart by their size, since their p-values mean little.
CLEAR_CURVE_P = 0.004
# The statistic's standard error is 1.15 / √n, so this is a z-score of 3.1.
CLEAR_SERIAL_Z = 3.6
# Up to 200 columns are tried as groups, which this allows for.
CLEAR_INTRACLASS_Z = 4
# Enough where acting on it is the cautious course, as in widening an interval.
LIKELY_Z = 2

# How little evidence is too little.

# With fewer, most faults would not show, so silence is worded as "cannot tell".
FEWEST_ROWS_TO_JUDGE = 50
# The same, for groups or periods.
FEW_CLUSTERS = 30
# A t-interval on fewer skewed losses is too narrow to mark a bar by.
FEWEST_ROWS_IN_A_BIN = 10

# How large matters. On a million rows anything is clear, so a verdict needs a size too.

# A bar's or a segment's loss over the expected: less than this is not seen in a chart.
NOTABLE_EXCESS = 1.1
# Rows that are hard but as expected are no fault, so they need more to be listed.
NOTABLE_LIFT = 1.25
# Over the rows' RMSE: removing such a bias removes 1% of their squared error.
NOTABLE_BIAS = 0.1
# From here a segment is called "biased" even if its spread was what found it.
MAINLY_BIAS = 0.25
# Worth a word even where too few groups leave it uncertain.
LARGE_BIAS = 0.4
# An outcome of 0 or 1 always leaves large residuals: this is a gap of at most 2 points.
NOTABLE_GAP = 0.04
# Of the share that an interval should miss: at 90%, a gap of 1.5 points.
NOTABLE_COVERAGE_GAP = 0.15
# Of the score: a model that is this near its baseline is as good.
NOTABLE_SKILL = 0.02
# Of the cost: a threshold that is fitted to these rows gains a little by chance.
NOTABLE_SAVING = 0.05
# Log loss and deviance are mostly chance, so the sizes for a score shrink to this share.
SHARE_BEYOND_CHANCE = 0.2
# Of the variation in the loss. Most of that is noise, so real drivers explain little.
NOTABLE_DRIVER_SHARE = 0.001
# A sentence costs the reader more than a line in a table.
DRIVER_SHARE_TO_TELL = 0.004
# The loss in the worst decile of the prediction over that in the best.
NOTABLE_GROWTH = 1.5
# Confident mistakes over the number that the probabilities allow for.
NOTABLE_SURE_MISTAKES = 1.25
# A segment's change, as a share of the larger of the two models' losses there.
NOTABLE_CHANGE = 0.1
# As a share of the loss: two models that are surely closer than this are the same.
NEGLIGIBLE_DIFFERENCE = 0.05
# Less of the squared error than this is within what another seed gives.
NOTABLE_HEADROOM = 0.01
# A tenth of the rows would have to change bin.
NOTABLE_SHIFT = 0.1
# Times the training loss. The Training topic and the learning curve go by the same.
OVERFITTED = 1.5

# The same, for the checks and for dependence.

# Of the residual variance: about the least that shows in a residual plot.
NOTABLE_CURVE_SHARE = 0.015
# Of the widest fifth's spread to the narrowest's. Below it, standard errors hold well.
NOTABLE_SPREAD_RATIO = 1.3
# Below these, a 95% prediction interval still covers about 95%.
NOTABLE_SKEW = 0.6
NOTABLE_KURTOSIS = 1.2
# The variance over the Poisson's, or its inverse: intervals are then an eighth off.
NOTABLE_DISPERSION = 1.3
# Zeros beyond or short of the expected, as a share of all rows.
NOTABLE_ZEROS = 0.02
# From here a mean's standard error is a sixth too small, which earns an alarm.
NOTABLE_AUTOCORRELATION = 0.15
# Our own intervals allow for less than that: it makes them 5% too narrow.
SERIAL_CORRELATION_TO_ALLOW_FOR = 0.05
# In groups of 50 rows it doubles the variance of a mean.
INTRACLASS_CORRELATION_TO_ALLOW_FOR = 0.02


def notable_for(kind: Loss, share: float) -> float:
    return share * SHARE_BEYOND_CHANCE if kind.is_mostly_chance else share
