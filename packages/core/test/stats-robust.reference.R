# Writes stats-robust.reference.json from simulated data. In this folder: Rscript stats-robust.reference.R
# (needs MASS, sandwich, clubSandwich and jsonlite).
set.seed(2)

# Three unequal groups of unequal spread, in clusters of unequal size.
n <- 160
data <- data.frame(person = sample(40, n, TRUE, prob = 1:40 + 10), site = sample(c("x", "y", "z"), n, TRUE), year = sample(1990:2020, n, TRUE))
data$group <- c("a", "a", "b", "c")[data$person %% 4 + 1]
mu <- exp(1.3 + 0.4 * (data$group == "b") - 0.3 * (data$site == "y") + 0.02 * (data$year - 2005))
data$over <- rnbinom(n, size = ifelse(data$group == "b", 2, 8), mu = mu)
data$under <- rbinom(n, 10, mu / 10)
data$score <- round(mu + rnorm(40)[data$person] + rnorm(n, sd = ifelse(data$group == "b", 3, 1)), 3)

control <- glm.control(epsilon = 1e-15, maxit = 100)
theta <- suppressWarnings(MASS::glm.nb(over ~ group + site + year, data, control = control))$theta
fits <- list(over = glm(over ~ group + site + year, MASS::negative.binomial(theta), data, control = control),
             under = glm(under ~ group + site + year, poisson, data, control = control),
             score = lm(score ~ group + site + year, data))
robust <- function(fit, cluster) {
  test <- clubSandwich::coef_test(fit, "CR2", cluster = cluster)
  list(estimate = test$beta, se = test$SE, df = test$df_Satt, p = test$p_Satt)
}
# Within a cluster, CR2 is taken on the weighted least-squares problem at the maximum, scaled to unit weights.
scaled <- function(fit) {
  if (!inherits(fit, "glm")) return(fit)
  root <- sqrt(fit$weights)
  lm(I(root * (fit$linear.predictors + fit$residuals)) ~ 0 + I(root * model.matrix(fit)))
}
models <- lapply(fits, function(fit) list(hc2 = unname(sqrt(diag(sandwich::vcovHC(fit, "HC2")))),
                                          rows = robust(fit, 1:n), clusters = robust(scaled(fit), data$person)))

exact <- apply(rbind(c(0, 300, 1), c(7, 0, 0.25), c(1, 20, 0.01), c(3, 9, 2), c(4, 250000, 1e-4)), 1, simplify = FALSE, function(x) {
  test <- function(side) poisson.test(x[1:2], c(x[3], 1), alternative = side)
  list(given = x, interval = test("two.sided")$conf.int[1:2], p = min(1, 2 * test("less")$p.value, 2 * test("greater")$p.value))
})

jsonlite::write_json(list(data = as.list(data), models = models, exact = exact), "stats-robust.reference.json",
                     auto_unbox = TRUE, digits = NA, na = "null")
