# Writes clusters-unequal.reference.json: simulated clusters, and the gap by the method of docs/clusters.md.
# It shares no formula with the source where R has a general tool: likelihoods are maximised, and roots searched for.
library(clubSandwich)
set.seed(11)

people <- function(count, size, rate, rho) {
  chance <- rbeta(count, rate * (1 / rho - 1), (1 - rate) * (1 / rho - 1))
  data.frame(size = size, hits = rbinom(count, size, chance))
}
root <- function(f, from, to) if (f(from) * f(to) > 0) to else uniroot(f, sort(c(from, to)), tol = 1e-13)$root

gap <- function(groups) {
  rate <- sapply(groups, function(g) sum(g$hits) / sum(g$size))
  all <- do.call(rbind, Map(function(g, r) cbind(g, rate = r), groups, rate))
  several <- subset(all, size > 1)
  rho <- with(several, sum((hits - size * rate)^2 - size * rate * (1 - rate)) / sum(size * (size - 1) * rate * (1 - rate)))
  k <- min(sum(several$hits > 0), sum(several$hits < several$size))
  rho <- (k * (if (is.nan(rho)) 1 else min(1, max(0, rho))) + 2) / (k + 2)
  n <- sapply(groups, function(g) sum(g$size) / (1 + (sum(g$size^2) / sum(g$size) - 1) * rho))
  x <- n * rate
  difference <- rate[1] - rate[2]

  excess <- function(d) {
    slope <- function(p) sum(x / c(p + d, p) - (n - x) / (1 - c(p + d, p)))
    ends <- c(max(0, -d) + 1e-13, min(1, 1 - d) - 1e-13)
    p <- (if (slope(ends[1]) < 0) ends[1] else root(slope, ends[1], ends[2])) + c(d, 0)
    (difference - d)^2 - qchisq(.95, 1) * sum(p * (1 - p) / n)
  }
  tests <- list("rao-scott" = c(
    suppressWarnings(chisq.test(cbind(x, n - x), correct = FALSE)$p.value),
    root(excess, difference, -.999), root(excess, difference, .999)
  ))

  sign <- if (sum(x) > sum(n) / 2) -1 else 1
  rare <- if (sign < 0) n - x else x
  if (min(n) * sum(rare) / sum(n) < 10) {
    s <- rare / (1 - sum(rare) / sum(n))
    above <- function(share) (pbeta(share, s[1], s[2] + 1) + pbeta(share, s[1] + 1, s[2])) / 2
    observed <- s[1] / sum(s)
    shares <- c(
      if (s[1] == 0) 0 else root(function(v) above(v) - .025, observed, 1e-15),
      if (s[2] == 0) 1 else root(function(v) above(v) - .975, max(observed, 1e-15), 1 - 1e-15)
    )
    even <- above(n[1] / sum(n))
    tests[["mid-p"]] <- c(2 * min(even, 1 - even), sort(sign * sum(rare) * (shares / n[1] - (1 - shares) / n[2])))
  }

  rows <- data.frame(
    person = rep(seq_len(nrow(all)), all$size),
    first = rep(rep(1:0, sapply(groups, nrow)), all$size),
    y = unlist(Map(function(h, m) rep(1:0, c(h, m - h)), all$hits, all$size))
  )
  robust <- conf_int(lm(y ~ first, rows), vcov = "CR2", cluster = rows$person, p_values = TRUE)[2, ]
  tests$cr2 <- c(robust$p_val, robust$CI_L, robust$CI_U)
  table <- do.call(rbind, tests)
  list(groups = groups, expected = list(
    difference = difference, p = max(table[, 1]), low = min(table[, 2]), high = max(table[, 3]),
    test = names(tests)[which.max(table[, 1])]
  ))
}

cases <- list(
  "a rare label, in small clusters against large" = list(people(25, 2, .06, .1), people(40, 30, .01, .1)),
  "a label that the clustered group lacks" = list(data.frame(size = rep(20, 25), hits = 0), people(200, 1, .05, .1)),
  "a label that nearly all have" = list(people(20, 10, .8, .5), people(60, 10, .97, .5)),
  "a common label" = list(people(30, 8, .5, .1), people(60, 8, .2, .1)),
  "a common label, with more spread in the small group" = list(people(20, 8, .4, .7), people(90, 8, .3, .05)),
  "a common label, with less spread in the small group" = list(people(20, 8, .4, .02), people(90, 8, .3, .5))
)
writeLines(jsonlite::toJSON(lapply(cases, gap), digits = NA, auto_unbox = TRUE, dataframe = "values"), "clusters-unequal.reference.json")
