// In the order of `FoldOp`.
const uint SUM = 0, SUM_SQUARE = 1, MAX = 2, MIN = 3, PRODUCT = 4, LOG_SUM_EXP = 5;
