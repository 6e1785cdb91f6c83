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
    const travels = [];
    for (const element of came) {
      const [old] = gone.get(element.dataset.id) ?? [];
      gone.delete(element.dataset.id);
      if (!old) {
        element.animate({ opacity: [0, 1] }, duration);
        continue;
      }
      const [early, late] = inOrder([old, element]);
      const [from, to] = [place(early), place(late)];
      if (`${from}` !== `${to}`) travels.push({ element, early, late, from, to });
    }
    const next = new Map(travels.map(({ from, to }) => [`${from}`, to]));
    for (const { element, early, late, from, to } of travels) {
      element.parentNode.append(element); // so that it passes over the others
      const detour = this.detour(early, late, from, to, piers);
      const stops = [[0, from], ...(detour.length ? detour : this.arc(from, to, next)), [1, to]];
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
  // tube upwards, and one that takes another hops over it.
  detour(old, element, from, to, piers) {
    const at = (x, y) => new DOMMatrix().translate(x, y);
    const { id, aboard, lift, group, hops } = element.dataset;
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
    return hops ? [[0.5, at((from.e + to.e) / 2, (from.f + to.f) / 2 - 14).scale(1.3)]] : [];
  }

  // Things that take each other's places on a circle turn about its centre, and so do not collide.
  // `next` leads from each place that is left to the one that is reached.
  arc(from, to, next) {
    const cycle = [from];
    for (let at = to; `${at}` !== `${from}`; at = next.get(`${at}`)) {
      if (!at || cycle.push(at) > 4) return [];
    }
    const [x, y] = ["e", "f"].map((axis) => cycle.reduce((sum, at) => sum + at[axis], 0) / cycle.length);
    const [a, b] = [from, to].map((at) => new DOMPoint(at.e - x, at.f - y));
    const radius = Math.hypot(a.x, a.y);
    if (cycle.some((at) => Math.abs(Math.hypot(at.e - x, at.f - y) - radius) > 1)) return [];
    const isSwap = cycle.length === 2;
    const angle = isSwap ? Math.PI : Math.atan2(a.x * b.y - a.y * b.x, a.x * b.x + a.y * b.y);
    const { width, height } = this.root.viewBox.baseVal;
    const bulge = isSwap ? Math.min(1, Math.min(width, height) / 3 / radius) : 1; // to stay in view
    return [1, 2, 3, 4, 5, 6, 7].map((k) => {
      const [cos, sin] = [Math.cos((angle * k) / 8), bulge * Math.sin((angle * k) / 8)];
      return [k / 8, new DOMMatrix().translate(x + a.x * cos - a.y * sin, y + a.x * sin + a.y * cos)];
    });
  }
}
