"""cLVQ as the paper and docs/methods/clvq.md state it, in plain NumPy. It shares no code with the real learner."""

import numpy as np


class PlainCLVQ:
    def __init__(self, settings, n_features, n_categories, seed, star=False):
        self.settings, self.seed, self.star, self.epoch, self.window = settings, seed, star, 0, []
        self.W, self.U, self.wins = np.empty((0, n_features)), np.empty((0, n_categories), int), []
        self.M, self.M_bar = np.zeros((2, n_categories, n_features))
        self.S = {}

    def r(self, c):
        seen = self.M[c] + self.M_bar[c]
        return np.ones(len(seen)) if self.star else np.divide(self.M[c], seen, out=np.zeros(len(seen)), where=seen > 0)

    def winners(self, X, c, S, W, U):
        A, r = np.flatnonzero(U[:, c]), self.r(c)
        d = np.zeros((len(X), len(A)))
        for f in S:
            d += r[f] * (X[:, f, None] - W[A, f]) ** 2  # eq. 1
        return A[d.argmin(axis=1)]

    def wrong(self, c, S, W, U):
        return U[self.winners(self.X, c, S, W, U), c] == -self.T[:, c]

    def predict(self, X):
        outputs = np.full((len(X), self.U.shape[1]), -1)
        for c, S in self.S.items():
            outputs[:, c] = self.U[self.winners(X, c, S, self.W, self.U), c]
        return outputs

    def learn(self, X, T):
        X, self.epoch = X.astype(np.float32).astype(float), self.epoch + 1
        self.window = [*self.window, (X, T)][-self.settings["window"] :]  # step 0
        self.X, self.T = (np.vstack(part) for part in zip(*self.window, strict=True))
        self.strengths = self.X.sum(axis=0)
        for c in range(T.shape[1]):  # step 1
            self.M[c] += (X[T[:, c] == 1] > 0).sum(axis=0)
            self.M_bar[c] += (X[T[:, c] == -1] > 0).sum(axis=0)
        for c in range(T.shape[1]):  # step 2
            if c not in self.S and (T[:, c] == 1).any():
                r, positives = self.r(c), X[T[:, c] == 1]
                v = max(range(len(r)), key=lambda f: (r[f], *self.tie_breakers(c, f)))
                self.S[c] = list(range(len(r))) if self.star else [v]
                self.insert(positives[0 if self.star else positives[:, v].argmax()], np.eye(T.shape[1], dtype=int)[c])
        self.adapt()
        self.errors = {c: self.wrong(c, self.S[c], self.W, self.U) for c in sorted(self.S)}
        self.tried_features = {c: np.zeros(X.shape[1], bool) for c in self.S}
        self.tried_views = {c: np.zeros(len(self.X), bool) for c in self.S}
        while True:  # step 5
            tested = [not self.star and self.test_feature(c) for c in self.erroneous()]
            if not self.test_nodes() and not any(tested):
                return

    def tie_breakers(self, c, f):
        return self.M[c, f], self.strengths[f]

    def adapt(self):
        order = np.random.default_rng([self.seed, self.epoch]).permutation(len(self.X))
        for c, S in sorted(self.S.items()):
            for i in order[self.T[order, c] != 0]:
                [k] = self.winners(self.X[i : i + 1], c, S, self.W, self.U)
                theta = self.settings["learning_rate"] * 0.5 ** (self.wins[k] / self.settings["rate_halved_after"])
                mu = 1 if self.U[k, c] == self.T[i, c] else -1
                self.W[k, S] += mu * theta * (self.X[i, S] - self.W[k, S])  # eq. 2
                self.wins[k] += 1

    def threshold(self, c):
        return self.settings["epsilon"] * np.count_nonzero(self.T[:, c])

    def erroneous(self):
        return [c for c in self.errors if self.errors[c].sum() > self.threshold(c)]

    def improves(self, c, S, W, U):
        errors = self.wrong(c, S, W, U)
        if better := self.errors[c].sum() - errors.sum() > self.threshold(c):
            self.errors[c] = errors
        return better

    def test_feature(self, c):  # step 3
        S, selected = self.S[c], np.isin(np.arange(self.X.shape[1]), self.S[c])
        plus, minus = self.errors[c] & (self.T[:, c] == 1), self.errors[c] & (self.T[:, c] == -1)
        if adding := plus.sum() >= minus.sum():
            allowed, score = ~selected, (self.X[plus] > 0).mean(axis=0) + self.r(c)
        else:
            allowed, score = selected & (len(S) > 1), (self.X[minus] > 0).mean(axis=0) - self.r(c)
        if not len(candidates := np.flatnonzero(allowed & ~self.tried_features[c])):
            return False
        v = max(candidates[score[candidates] == score[candidates].max()], key=lambda f: self.tie_breakers(c, f))
        self.tried_features[c][v] = True
        changed = [*S, v] if adding else [f for f in S if f != v]
        if self.improves(c, changed, self.W, self.U):
            self.S[c] = changed
        return True

    def test_nodes(self):  # step 4
        erroneous = self.erroneous()
        open_errors = {c: self.errors[c] & ~self.tried_views[c] for c in erroneous}
        counts, views = sum(open_errors.values()), []
        while unserved := [c for c in erroneous if open_errors[c].any() and not open_errors[c][views].any()]:
            candidates = np.flatnonzero(np.any([open_errors[c] for c in unserved], axis=0))
            views.append(candidates[counts[candidates].argmax()])
        if not views:
            return False
        labels, W = self.T[views].copy(), np.vstack([self.W, self.X[views]])
        for c in range(labels.shape[1]):
            if c not in erroneous or not self.improves(c, self.S[c], W, np.vstack([self.U, labels])):
                labels[:, c] = 0
        for c in erroneous:
            self.tried_views[c][views] = True
        for i, u in zip(views, labels, strict=True):
            if u.any():
                self.insert(self.X[i], u)
        return True

    def insert(self, w, u):
        self.W, self.U = np.vstack([self.W, w]), np.vstack([self.U, u])
        self.wins.append(0)
