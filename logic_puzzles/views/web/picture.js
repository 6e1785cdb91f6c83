// Shows the frames of a film (see film.py). It draws nothing itself: it swaps the elements that
// differ, and lets each thing with a `data-id` travel from where the last frame had it.
class Projector {
  constructor(stage, film) {
    stage.innerHTML = film.empty; // markup from our own writer, which escapes the user's text
    this.root = stage.firstElementChild;
    this.layers = [...this.root.children];
    this.film = film;
    this.frame = -1;
    this.shown = new Map();
  }

  // For each element that differs in the wanted frame, whether it is in that frame.
  changesTo(wanted) {
    const changes = new Map();
    while (this.frame !== wanted) {
      const forwards = this.frame < wanted;
      const [added, removed] = this.film.frames[forwards ? ++this.frame : this.frame--];
      for (const number of added) changes.set(number, forwards);
      for (const number of removed) changes.set(number, !forwards);
    }
    return changes;
  }

  show(wanted, duration) {
    for (const animation of this.root.getAnimations({ subtree: true })) animation.finish();
    for (const ghost of this.root.querySelectorAll(".ghost")) ghost.remove();
    const [gone, came, isBack] = [new Map(), [], wanted < this.frame];
    const changes = [...this.changesTo(wanted)].sort(([a], [b]) => a - b);
    for (const [number, isIn] of changes) {
      const element = this.shown.get(number);
      if (element && !isIn) {
        if (element.dataset.id) gone.set(element.dataset.id, [element, element.parentNode]);
        this.shown.delete(number);
        element.remove();
      } else if (isIn && !element) {
        const [layer, markup] = this.film.elements[number];
        this.layers[layer].insertAdjacentHTML("beforeend", markup);
        this.shown.set(number, this.layers[layer].lastElementChild);
        came.push(this.shown.get(number));
      }
    }
    if (duration) this.animate(gone, came.filter(({ dataset }) => dataset.id), duration, isBack);
  }

  // A step back is the move played in reverse.
  animate(gone, came, duration, isBack) {
    const inOrder = (pair) => (isBack ? pair.reverse() : pair);
    const place = (element) => DOMMatrix.fromMatrix(element.transform.baseVal.consolidate().matrix);
    const ferry = came.find((element) => element.dataset.id === "ferry" && gone.has("ferry"));
    const piers = ferry && inOrder([gone.get("ferry")[0], ferry]).map(place);
    for (const element of came) {
      const [old] = gone.get(element.dataset.id) ?? [];
      gone.delete(element.dataset.id);
      if (!old) {
        element.animate({ opacity: [0, 1] }, duration);
        continue;
      }
      const [early, late] = inOrder([old, element]);
      const [from, to] = [place(early), place(late)];
      if (`${from}` === `${to}`) continue;
      element.parentNode.append(element); // so that it passes over the others
      const stops = [[0, from], ...this.detour(early, late, from, to, piers), [1, to]];
      const keyframes = stops.map(([offset, at]) => ({ offset, transform: `${at}` }));
      const direction = isBack ? "reverse" : "normal";
      element.animate(keyframes, { duration, direction, easing: "ease-in-out" });
    }
    for (const [element, layer] of gone.values()) {
      for (const name of Object.keys(element.dataset)) delete element.dataset[name];
      element.classList.add("ghost");
      layer.prepend(element);
      element.animate({ opacity: [1, 1, 0] }, duration).onfinish = () => element.remove();
    }
  }

  // The stops on a thing's way. Riders board before the ferry leaves, a thing leaves a stack or a
  // tube upwards, one that takes another hops over it, and those of a row swing past each other.
  detour(old, element, from, to, piers) {
    const at = (x, y) => new DOMMatrix().translate(x, y);
    const { id, aboard, lift, group, hops, swings } = element.dataset;
    const crossing = piers ? piers[1].e - piers[0].e : 0;
    if (crossing) {
      if (aboard || id === "ferry") return [[0.35, at(to.e - crossing, to.f)]];
      if (old.dataset.group === group || (to.e - from.e) * crossing < 0) return [[0.35, to]];
      const seat = (pier) => at(pier.e + ((Number(id) % 3) - 1) * 20, pier.f - 28);
      return [[0.3, seat(piers[0])], [0.75, seat(piers[1])]];
    }
    if (lift && old.dataset.group !== group) {
      return [[0.3, at(from.e, Number(old.dataset.lift))], [0.7, at(to.e, Number(lift))]];
    }
    if (swings && from.f === to.f) {
      const rise = Math.sign(to.e - from.e) * Math.min(12 + Math.abs(to.e - from.e) / 8, 40);
      return [[0.5, at((from.e + to.e) / 2, from.f - rise)]];
    }
    return hops ? [[0.5, at((from.e + to.e) / 2, (from.f + to.f) / 2 - 14).scale(1.3)]] : [];
  }
}
