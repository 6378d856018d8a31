// Ranks tables by their names, all their columns together, and their neighbours.
// It follows catalog/dictionary/search/tables.py, which explains the numbers.
"use strict";
Catalog.search.TableRanking = (() => {
  const [MINOR, LESSER, WIDE, CANDIDATES, NEAR, FAR] = [0.2, 0.4, 150, 30, 0.55, 0.25];
  const [LEADERS, UNMOVED, NEAR_PULL, FAR_PULL, CROWD] = [5, 3, 4, 1, 5];
  const OF_TABLE = { inName: 1, wholeName: 1, inText: 0.6 };
  const OF_COLUMN = { inName: 0.7, wholeName: 0.8, inText: 0.35 };

  return class TableRanking {
    relatedTo = new Map();

    constructor(index, tables, words, minor) {
      Object.assign(this, { index, tables, words });
      const every = [...words, ...minor];
      const named = new Uint8Array(index.boosts.length);
      const { tag } = index.weights;
      for (const { scores } of every) scores.each((number, score) => score > tag && named[number]++);
      this.named = named;
      this.found = every.map((word, at) => this.find(word, at < words.length ? 1 : MINOR));
    }

    missed(table) {
      return this.words.filter((_, at) => !this.found[at].points[table]);
    }

    hasAll(table) {
      return this.words.every((word, at) => !word.scores.size || this.found[at].points[table]);
    }

    columns(table) {
      return this.words.map((_, at) => this.found[at].columns[table]).filter(Boolean);
    }

    scores() {
      const { nodes, boosts } = this.index;
      const scores = new Catalog.search.Scores(nodes);
      for (const { points } of this.found) {
        for (let table = 0; table < nodes; table++) if (points[table]) scores.add(table, points[table]);
      }
      for (const table of scores.best(CANDIDATES)) scores.set(table, this.withNeighbours(table));
      scores.update((table, score) => score * ((100 + boosts[table]) / 200));
      this.pull(scores);
      return scores;
    }

    withNeighbours(table) {
      const [near, far] = [this.tables.joins.at(table), this.tables.related(table)];
      let total = 0;
      for (const { points } of this.found) {
        const most = (others) => others.reduce((best, other) => Math.max(best, points[other]), 0);
        total += Math.max(points[table], NEAR * most(near), FAR * most(far));
      }
      return total;
    }

    pull(scores) {
      const leaders = scores.best(LEADERS);
      const pulls = new Map();
      for (const leader of leaders) {
        const share = scores.get(leader) / scores.get(leaders[0]);
        const pullUp = (neighbours, strength) => {
          const pull = (strength * scores.get(leader) * share * share) / (1 + neighbours.length / CROWD);
          for (const table of neighbours) {
            pulls.set(table, (pulls.get(table) ?? 0) + pull);
            if (!scores.has(table) && !this.relatedTo.has(table)) this.relatedTo.set(table, leader);
          }
        };
        pullUp(this.tables.joins.at(leader), NEAR_PULL);
        pullUp(this.tables.related(leader), FAR_PULL);
      }
      const ceiling = Math.min(...leaders.slice(0, UNMOVED).map((leader) => scores.get(leader)));
      for (const [table, pull] of pulls) {
        const score = scores.get(table);
        scores.set(table, score + (Math.max(ceiling - score, 0) * pull) / (ceiling + pull));
      }
    }

    /** {points, columns}: what one word gives each table, and its column that matches best. Zero is for none. */
    find({ scores }, importance) {
      const { nodes } = this.index;
      const {
        widths,
        places: { starts, items: allPlaces },
      } = this.tables;
      const [points, columns] = [new Float64Array(nodes), new Uint32Array(nodes)];
      if (!scores.size) return { points, columns };
      for (let each = 0; each < scores.size; each++) {
        const number = scores.numbers[each];
        if (number < nodes) continue;
        const strength = this.strength(number, scores.values[each], OF_COLUMN);
        for (let at = starts[number - nodes]; at < starts[number - nodes + 1]; at++) {
          if ((strength - points[allPlaces[at]] || columns[allPlaces[at]] - number) < 0) continue;
          points[allPlaces[at]] = strength;
          columns[allPlaces[at]] = number;
        }
      }
      let count = 0;
      for (let table = 0; table < nodes; table++) {
        const inColumn = points[table] / (1 + widths[table] / WIDE);
        const inTable = scores.has(table) ? this.strength(table, scores.get(table), OF_TABLE) : 0;
        points[table] = Math.max(inTable, inColumn) + LESSER * Math.min(inTable, inColumn);
        if (points[table]) count++;
      }
      const rarity = Math.log(1 + (nodes - count + 0.5) / (count + 0.5));
      for (let table = 0; table < nodes; table++) points[table] = points[table] * rarity * importance;
      return { points, columns };
    }

    strength(number, score, worth) {
      const { tag, description, namePart } = this.index.weights;
      if (score <= tag) return (worth.inText * score) / description;
      const share = Math.min(this.named[number] / this.tables.sizes[number], 1);
      return (worth.inName + worth.wholeName * share) * Math.min(score / namePart, 1);
    }
  };
})();
