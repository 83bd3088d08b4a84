"""A model that is fitted, grown, interrupted and pickled answers as a plain list would."""

import pickle
from itertools import count

import numpy as np
import pytest
import reference
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from interrupting import interrupted

from pyknn import KNeighborsClassifier

ROW = st.lists(st.sampled_from([1, 2, 3, 2.5, 40]), min_size=2, max_size=2)
BATCH = st.builds(
    lambda rows, copies: rows * copies,
    st.lists(st.tuples(ROW, st.sampled_from("abcd")), min_size=1, max_size=4),
    st.sampled_from([1, 1, 1, 30]),
)


class Lifecycle(RuleBasedStateMachine):
    @initialize(
        batch=BATCH,
        options=st.sampled_from([{}, {"scale": "minmax"}, {"metric": "cosine"}, {"p": 1}]),
        algorithm=st.sampled_from(["auto", "kd_tree", "packed"]),
    )
    def start(self, batch, options, algorithm):
        self.model = KNeighborsClassifier(algorithm=algorithm, **options).fit(*zip(*batch))
        self.plain = batch

    @rule(batch=BATCH, anew=st.booleans(), moment=st.integers(0, 200) | st.just(10**9))
    def change(self, batch, anew, moment):
        call = self.model.fit if anew else self.model.partial_fit
        before = self.model.dataset_, self.model.n_samples_fit_
        was_interrupted = interrupted(lambda: call(*zip(*batch)), moment)
        if not (was_interrupted and (self.model.dataset_, self.model.n_samples_fit_) == before):
            self.plain = batch if anew else self.plain + batch

    @rule(batch=BATCH, fault=st.sampled_from([([1, np.nan], "a"), ([1], "a"), ([1, 1], np.nan)]))
    def fail(self, batch, fault):
        with pytest.raises(ValueError):
            self.model.partial_fit(*zip(*batch, fault))

    @rule()
    def store(self):
        self.model = pickle.loads(pickle.dumps(self.model))

    @rule(query=ROW, k=st.integers(1, 40))
    def ask(self, query, k):
        (rows, labels), model = zip(*self.plain), self.model
        k, point = min(k, len(rows)), query
        if model.scale:
            rows, ranges, lows = reference.minmax(rows)
            point = (query - lows) / np.where(ranges, ranges, np.inf)
        metric = "cosine" if model.metric == "cosine" else ["manhattan", "euclidean"][model.p - 1]
        distances, indices = reference.neighbours(rows, point, k, metric)
        assert model.set_params(n_neighbors=k).kneighbors([query]) == ([distances], [indices])
        voters = [labels[i] for i in indices]
        assert model.predict([query]) == [max(voters, key=voters.count)]

    @invariant()
    def has_the_rows_and_their_classes(self):
        assert self.model.n_samples_fit_ == len(self.plain)
        assert self.model.classes_ == sorted({label for _, label in self.plain})


TestLifecycle = Lifecycle.TestCase
TestLifecycle.settings = settings(max_examples=settings.default.max_examples // 3)


@pytest.mark.parametrize("options", [{}, {"scale": "minmax"}, {"metric": "cosine"}], ids=str)
def test_an_interrupt_at_any_moment_leaves_rows_with_their_labels(options):
    for moment in count():
        model = KNeighborsClassifier(1, **options).fit([[9, 1], [1, 9]], "ab")
        was_interrupted = interrupted(lambda m=model: m.partial_fit([[5, 5]], "c"), moment)
        model = pickle.loads(pickle.dumps(model.partial_fit([[3, 7]], "d")))
        assert model.predict([[9, 1], [1, 9], [3, 7]]) == list("abd")
        assert model.predict([[5, 5]]) == ["c" if model.n_samples_fit_ == 4 else "d"]
        if not was_interrupted:
            assert moment > 50
            break
