// Scores by document, where Python has a dict.
//
// A Map takes several times as long to fill with 100,000 documents, and an array of all of them as long to go through.
// A first search runs before the browser has compiled anything, so long loops are few, small and on typed arrays.
"use strict";
Catalog.search.Scores = class Scores {
  size = 0;

  /** `limit` is more than any document's number. */
  constructor(limit) {
    this.slots = new Int32Array(limit); // each document's position in the two lists, counted from 1
    this.numbers = new Int32Array(0);
    this.values = new Float64Array(0);
  }

  /** From a score for every document, in which zero is no match. */
  static of(all) {
    const scores = new Scores(all.length);
    scores.reserve(all.length);
    for (let number = 0; number < all.length; number++) if (all[number]) scores.set(number, all[number]);
    return scores;
  }

  keys() {
    return this.numbers.subarray(0, this.size);
  }

  has(number) {
    return this.slots[number] > 0;
  }

  /** Zero for a document that isn't there. */
  get(number) {
    return this.slots[number] > 0 ? this.values[this.slots[number] - 1] : 0;
  }

  set(number, score) {
    if (!this.slots[number]) {
      this.reserve(1);
      this.numbers[this.size++] = number;
      this.slots[number] = this.size;
    }
    this.values[this.slots[number] - 1] = score;
  }

  add(number, score) {
    this.set(number, this.get(number) + score);
  }

  reserve(more) {
    if (this.size + more <= this.numbers.length) return;
    const { numbers, values } = this;
    this.numbers = new Int32Array(2 * this.size + more);
    this.values = new Float64Array(this.numbers.length);
    this.numbers.set(numbers);
    this.values.set(values);
  }

  /** Gives these documents at least this score. */
  raise(documents, score) {
    this.reserve(documents.length);
    const { slots, numbers, values } = this;
    for (let at = 0; at < documents.length; at++) {
      const number = documents[at];
      if (!slots[number]) {
        numbers[this.size++] = number;
        slots[number] = this.size;
      }
      values[slots[number] - 1] = Math.max(values[slots[number] - 1], score);
    }
    return this;
  }

  each(visit) {
    for (let at = 0; at < this.size; at++) visit(this.numbers[at], this.values[at]);
  }

  /** New scores, without the documents for which `change` gives NaN. */
  map(change) {
    const changed = new Scores(this.slots.length);
    changed.reserve(this.size);
    for (let at = 0; at < this.size; at++) {
      const score = change(this.numbers[at], this.values[at]);
      if (score >= 0) changed.set(this.numbers[at], score);
    }
    return changed;
  }

  filter(isKept) {
    return this.map((number, score) => (isKept(number, score) ? score : NaN));
  }

  /** The documents with the highest scores, best first, as `best_of` gives them. `boosts` applies `_boosted`. */
  best(count, boosts) {
    const [numbers, scores] = [new Int32Array(count + 1), new Float64Array(count + 1).fill(-1)];
    if (count) this.#rank(numbers, scores, count, boosts);
    return Array.from(numbers.subarray(0, Math.min(count, this.size)));
  }

  #rank(numbers, scores, count, boosts) {
    for (let at = 0; at < this.size; at++) {
      const number = this.numbers[at];
      const value = boosts ? ((1 + this.values[at]) * boosts[number]) / 100 : this.values[at];
      const score = Math.floor(value * 1e6 + 0.5);
      let place = count;
      for (; place && (score - scores[place - 1] || numbers[place - 1] - number) > 0; place--) {
        numbers[place] = numbers[place - 1];
        scores[place] = scores[place - 1];
      }
      numbers[place] = number;
      scores[place] = score;
    }
  }
};
