// Scores by document, where Python has a dict.
//
// A Map takes several times as long to fill with 100,000 documents, and an array of all of them as long to go through.
"use strict";
Catalog.search.Scores = class Scores {
  numbers = [];
  values = [];

  /** `limit` is more than any document's number. */
  constructor(limit) {
    this.slots = new Int32Array(limit); // each document's position in the two lists, counted from 1
  }

  get size() {
    return this.numbers.length;
  }

  has(number) {
    return this.slots[number] > 0;
  }

  /** Zero for a document that isn't there. */
  get(number) {
    return this.slots[number] > 0 ? this.values[this.slots[number] - 1] : 0;
  }

  set(number, score) {
    this.slots[number] ||= this.numbers.push(number);
    this.values[this.slots[number] - 1] = score;
  }

  add(number, score) {
    this.set(number, this.get(number) + score);
  }

  /** Gives these documents at least this score. */
  raise(documents, score) {
    const { slots, numbers, values } = this;
    for (let at = 0; at < documents.length; at++) {
      const slot = slots[documents[at]];
      if (!slot) {
        slots[documents[at]] = numbers.push(documents[at]);
        values.push(score);
      } else if (values[slot - 1] < score) values[slot - 1] = score;
    }
    return this;
  }

  each(visit) {
    for (let at = 0; at < this.numbers.length; at++) visit(this.numbers[at], this.values[at]);
  }

  /** Changes every score in place. */
  update(change) {
    for (let at = 0; at < this.numbers.length; at++) this.values[at] = change(this.numbers[at], this.values[at]);
    return this;
  }

  /** New scores, without the documents for which `change` gives NaN. */
  map(change) {
    const changed = new Scores(this.slots.length);
    for (let at = 0; at < this.numbers.length; at++) {
      const score = change(this.numbers[at], this.values[at]);
      if (!(score >= 0)) continue;
      changed.slots[this.numbers[at]] = changed.numbers.push(this.numbers[at]);
      changed.values.push(score);
    }
    return changed;
  }

  filter(isKept) {
    return this.map((number, score) => (isKept(number, score) ? score : NaN));
  }

  /** The documents with the highest scores, best first, as `best_of` gives them. */
  best(count) {
    const best = [];
    let last = { score: -1 };
    for (let at = 0; count && at < this.numbers.length; at++) {
      const number = this.numbers[at];
      const score = Math.floor(this.values[at] * 1e6 + 0.5);
      if (score < last.score || (score === last.score && number > last.number)) continue;
      let place = best.length;
      while (place && (best[place - 1].score - score || number - best[place - 1].number) < 0) place--;
      best.splice(place, 0, { score, number });
      if (best.length > count) best.pop();
      if (best.length === count) last = best[count - 1];
    }
    return best.map((each) => each.number);
  }
};
