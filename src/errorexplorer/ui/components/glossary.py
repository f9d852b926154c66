"""One line for each term that heads a tab or a plot."""

TERMS = {
    # Tabs.
    "segments": "Rules for the rows where the model fails, each tested against chance.",
    "findings": "What stands out, in plain sentences, each with a next step.",
    "drivers": "The features that say most about the size of the error.",
    "contrast": "How the selected rows, or else the worst ones, differ from the rest.",
    "heatmap": "The error by two columns at once.",
    "changes": "Where the other model is better, and where it is worse.",
    "refit": "The model fitted again without some rows, beside the original.",
    "linearity": "Whether the mean residual bends with the prediction or a feature: a RESET test.",
    "variance": "Whether the residuals spread equally everywhere: a Breusch-Pagan test.",
    "normality": "Whether the residuals follow a normal curve: a Shapiro-Wilk test.",
    "independence": "Whether neighbouring residuals are alike: a Durbin-Watson test.",
    "influence": "Which rows are unusual, and which of them move the fit.",
    "tolerance": "The share of predictions that are close enough.",
    "over time": "The forecast against what happened, for all rows or for one series.",
    "calibration": "Whether things happen as often as the model says that they will.",
    "gains and lift": "How many positives lie among the rows that the model ranks highest.",
    "ranking": "How well the model tells high rates from low ones.",
    "dispersion": "Whether the counts vary as much as Poisson counts would: no more, and no less.",
    "zeros": "Whether as many counts are 0 as the model's means imply.",
    "roc and precision": "How well the model ranks the rows, at every threshold.",
    "threshold": "The probability or score from which a row is predicted to be positive.",
    "headroom": "The share of the error that a better model of the same features could remove.",
    "learning curve": "The loss on the rows fitted and on others, as the training set grows.",
    "importance": "How much the model leans on each column.",
    # Plots.
    "residual": "Actual minus predicted. Above 0, the model predicts too low.",
    "actual against predicted": "A perfect model's rows would lie on the diagonal.",
    "scale-location": "The size of each residual. A sloping line means unequal variance.",
    "histogram": "The residuals in their own standard deviations, beside a normal curve.",
    "q-q plot": "Each residual against its place in a normal sample. Normal ones follow the line.",
    "residual against leverage": "Leverage is how far a row's features lie from the others'.",
    "residual against unusualness": "Unusualness is how far a row's features lie from the others'.",
    "residual against extrapolation": "Extrapolation is how far a row lies from the training rows.",
    "percentage error against actual": "The residual as a share of the actual value.",
    "probability by class": "How far apart the probabilities of the two sides lie.",
    "roc curve": "Positives found against false alarms raised. AUC is the area under it.",
    "precision against recall": "The share of alarms that are right, against the positives found.",
    "cost by threshold": "What the mistakes would cost at each threshold.",
    "gains": "The share of the positives found, against the share of the rows taken.",
    "lift": "How many times the base rate is positive among the rows taken.",
    "lift chart": "The mean outcome and the mean prediction, in each decile of the prediction.",
    "lorenz curve": "The share of the actual total in the rows with the lowest predictions.",
    "pearson_residual": "Actual minus predicted, over the spread that the prediction implies.",
    "row by row": "Each row's loss under this model and under the other.",
    "confusion matrix": "How many rows of each actual class get each predicted class.",
    # Columns of several tables.
    "share of error": "These rows' part of the total loss.",
    "difference": "Other minus this, with a paired 95% interval.",
}


def meaning_of(term: str) -> str | None:
    return TERMS.get(term.casefold())
