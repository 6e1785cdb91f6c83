"""Failed-literal probing: which suppositions fail, and how soon.

A hard step tries every supposition, at several depths, and most come to nothing. So each is kept as
far as it has been followed, until the marks change in a place that it has come near.
"""

from dataclasses import dataclass

from logic_puzzles.analysis.deduction.candidates import Change, Domains
from logic_puzzles.analysis.deduction.network import ENDLESS, Ending, Network


@dataclass
class _Probe:
    rounds: list[dict[int, int]]  # the supposition, and then the domains that each round narrows
    ending: Ending = "unfinished"  # of the round after those


class Prober:
    def __init__(self, network: Network) -> None:
        self._network, self._marks = network, Domains()
        self._probes: dict[Change, _Probe] = {}
        # What holds in a fixpoint cannot lead to a conflict. It is by whether that one was global.
        self._harmless: dict[bool, set[Change]] = {}

    def move_to(self, marks: Domains) -> None:
        """Starts from these marks, which are a fixpoint of all the parts."""
        near = {n for n, (now, was) in enumerate(zip(marks, self._marks)) if now != was}
        for part in self._network.woken(near):
            near.update(part.scope if part.watched is None else part.watched)
        self._probes = {
            supposed: probe
            for supposed, probe in self._probes.items()
            if all(map(near.isdisjoint, probe.rounds))
        }
        self._marks, self._harmless = marks, {False: set(), True: set()}

    def fails(self, supposed: Change, rounds: int, globally: bool) -> bool:
        """Whether `Network.suppose` would end in a conflict."""
        if supposed in self._harmless[globally]:
            return False
        if (probe := self._probes.get(supposed)) is None:
            probe = self._probes[supposed] = _Probe([dict([supposed])])
        network = self._network
        if probe.ending == "unfinished" and len(probe.rounds) <= rounds:
            self._follow(probe, rounds)
        if probe.ending == "conflict" and len(probe.rounds) <= rounds:
            return True
        if globally:
            domains, news = self._after(probe, rounds)
            if rounds < ENDLESS:
                return network.global_round(domains, None, news) is None
            if network.exhaust(domains, (), None, news) == "conflict":
                return True
            self._harmless[True].update(enumerate(domains))
        return False

    def _follow(self, probe: _Probe, rounds: int) -> None:
        network, domains = self._network, self._after(probe, rounds)[0]
        while len(probe.rounds) <= rounds:
            changed = network.run(domains, network.woken(probe.rounds[-1]))
            if changed is None:
                probe.ending = "conflict"
                return
            if not changed:
                probe.ending = "fixpoint"
                self._harmless[False].update(x for each in probe.rounds for x in each.items())
                return
            probe.rounds.append({number: domains[number] for number in changed})

    def _after(self, probe: _Probe, rounds: int) -> tuple[Domains, set[int]]:
        """The domains after so many rounds at most, and the unknowns that they have narrowed."""
        domains, news = self._marks.copy(), set[int]()
        for narrowed in probe.rounds[: rounds + 1]:
            news.update(narrowed)
            for number, kept in narrowed.items():
                domains[number] = kept
        return domains, news
