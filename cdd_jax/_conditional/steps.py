"""The steps that a progress bar names."""

RANKING = "ranking the columns"
CHOOSING = "choosing functions of x"
FITTING_Y = "fitting y"
FITTING_LABEL = "fitting the sample label"
PROBING = "looking for a change"
REDRAWING = "comparing with chance"
SEARCHING = "looking for segments"
ESTIMATING = "estimating"

OF_TEST = RANKING, CHOOSING, FITTING_Y, FITTING_LABEL, PROBING, REDRAWING
OF_EFFECT = RANKING, CHOOSING, FITTING_LABEL, FITTING_Y, SEARCHING, ESTIMATING
