// Ranks tables by their names, all their columns together, and the routes that they are on.
// It follows catalog/dictionary/search/tables.py, which explains the method and the numbers.
"use strict";
Catalog.search.TableRanking = (() => {
  const { Scores } = Catalog.search;
  const [MINOR, NAME, LESSER, TOGETHER, WIDE, FULL_MATCH] = [0.15, 0.6, 0.2, 1.5, 100, 11];
  const [CANDIDATES, EXTENDED, SPREAD] = [30, 10, 0.11];
  const [JOIN, AREA, FAMILY, CHOICE, HUB] = [0.3, 0.03, 0.12, 1.3, 0.5];
  const [FIRST, SHOWN] = [10, 0.85];
  const OF_COLUMN = { inName: 0.7, wholeName: 0.8, inText: 0.5 };
  const OF_TABLE = { inName: 1, wholeName: 1, inText: 0.65 };

  const chanceOf = (score, top) => Math.exp((score / top - 1) / SPREAD);

  function countAbove({ numbers, values, size }, least, counts) {
    for (let at = 0; at < size; at++) counts[numbers[at]] += values[at] > least ? 1 : 0;
  }

  /** Makes a column the best of each of its tables that has no better. */
  function offer(points, columns, column, strength, places, start, end) {
    for (let at = start; at < end; at++) {
      const table = places[at];
      if ((strength - points[table] || columns[table] - column) < 0) continue;
      points[table] = strength;
      columns[table] = column;
    }
  }

  /** Turns the strengths of tables' columns into their points, but for rarity. Returns how many have any. */
  function combine(points, inTables, widths) {
    let count = 0;
    for (let table = 0; table < points.length; table++) {
      const inColumn = points[table] / (1 + widths[table] / WIDE);
      points[table] = Math.max(inTables[table], inColumn) + LESSER * Math.min(inTables[table], inColumn);
      count += points[table] > 0 ? 1 : 0;
    }
    return count;
  }

  function weigh(points, worth, boosts, totals) {
    for (let table = 0; table < points.length; table++) {
      points[table] = (points[table] * worth * (100 + boosts[table])) / 200;
      totals[table] += points[table];
    }
  }

  function vary(scores, routes, top) {
    const first = Array.from(scores.best(FIRST));
    const left = new Map(first.map((table) => [table, chanceOf(scores.get(table), top)]));
    const rank = (table) => Math.floor(Math.log(left.get(table)) * 1e6 + 0.5);
    let unshown = routes.filter(({ tables }) => tables.some((table) => left.has(table)));
    for (const score of first.map((table) => scores.get(table))) {
      const listed = [...left.keys()].reduce((best, table) => (rank(table) > rank(best) ? table : best));
      scores.set(listed, score);
      left.delete(listed);
      for (const { tables, chance } of unshown.filter(({ tables }) => tables.includes(listed))) {
        for (const table of tables) if (left.has(table)) left.set(table, left.get(table) - SHOWN * chance);
      }
      unshown = unshown.filter(({ tables }) => !tables.includes(listed));
    }
    return scores;
  }

  return class TableRanking {
    relatedTo = new Map();

    constructor(index, tables, words, minor) {
      Object.assign(this, { index, tables, words });
      const every = [...words, ...minor];
      this.named = new Uint8Array(index.boosts.length);
      for (const { scores } of every) countAbove(scores, index.weights.tag, this.named);
      this.matched = new Uint8Array(index.boosts.length);
      for (const { scores } of words) countAbove(scores, 0, this.matched);
      this.totals = new Float64Array(index.nodes); // of each table's points
      this.inTables = new Float64Array(index.nodes); // used again for each word
      this.found = every.map((word, at) => this.find(word, (at < words.length ? 1 : MINOR) * (word.isName ? NAME : 1)));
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
      const own = Scores.of(this.totals);
      const candidates = own.best(CANDIDATES);
      const top = own.get(candidates[0]);
      const chances = new Map();
      let routes = candidates.map((table) => ({ tables: [table], odds: 1 }));
      let every = [];
      for (let step = 0; step < 2; step++) {
        routes = routes.flatMap((route) => this.extended(route, candidates, top));
        every = every.concat(routes);
        const ranked = new Scores(routes.length);
        routes.forEach(({ tables, chance }, at) => {
          const last = tables.at(-1);
          if (!own.has(last) && !chances.has(last)) this.relatedTo.set(last, tables[0]);
          for (let each = 0; each < tables.length; each++) {
            const table = tables[each];
            chances.set(table, (chances.get(table) ?? (own.has(table) ? chanceOf(own.get(table), top) : 0)) + chance);
          }
          ranked.set(at, chance);
        });
        routes = ranked.best(EXTENDED).map((at) => routes[at]);
      }
      chances.forEach((chance, table) => {
        const score = top * (1 + SPREAD * Math.log(chance));
        if (score > 0) own.set(table, score);
      });
      return vary(own, every, top);
    }

    extended(route, candidates, top) {
      const { starts } = this.tables.joins;
      const points = this.found.map((found) => found.points);
      const best = points.map((each) => Math.max(...route.tables.map((table) => each[table])));
      const longer = [];
      for (const [others, oddsOfKind] of this.steps(route, candidates)) {
        const oddsOfStep = (route.odds * oddsOfKind) / others.length ** CHOICE;
        for (let other = 0; other < others.length; other++) {
          const table = others[other];
          if (route.tables.includes(table)) continue;
          let score = 0;
          for (let at = 0; at < points.length; at++) score += Math.max(best[at], points[at][table]);
          const odds = oddsOfStep / (starts[table + 1] - starts[table] || 1) ** HUB;
          longer.push({ tables: [...route.tables, table], odds, chance: odds * chanceOf(score, top) });
        }
      }
      return longer;
    }

    steps({ tables }, candidates) {
      const { areas, families } = this.tables;
      const last = tables.at(-1);
      const joins = this.tables.joins.at(last);
      const isHub = joins.length > this.index.mostRelated;
      const joined = isHub ? [candidates.filter((table) => joins.includes(table)), FAMILY] : [joins, JOIN];
      if (tables.length > 1 || candidates.indexOf(last) >= EXTENDED) return [joined];
      const family = candidates.filter((table) => families[table] === families[last]);
      return [joined, [areas.get(last) ?? [], AREA], [family, FAMILY]];
    }

    /** {points, columns}: what one word gives each table, and its column that matches best. Zero is for none. */
    find({ scores }, importance) {
      const { nodes, boosts } = this.index;
      const [points, columns] = [new Float64Array(nodes), new Int32Array(nodes)];
      if (!scores.size) return { points, columns };
      this.findStrengths(scores, this.inTables.fill(0), points, columns);
      const count = combine(points, this.inTables, this.tables.widths);
      weigh(points, Math.log(1 + (nodes - count + 0.5) / (count + 0.5)) * importance, boosts, this.totals);
      return { points, columns };
    }

    findStrengths({ numbers, values, size }, inTables, inColumns, columns) {
      const { starts, items } = this.tables.places;
      for (let at = 0; at < size; at++) {
        const number = numbers[at];
        const column = number - inTables.length;
        const strength = this.strength(number, values[at], column < 0 ? OF_TABLE : OF_COLUMN);
        if (column < 0) inTables[number] = strength;
        else offer(inColumns, columns, number, strength, items, starts[column], starts[column + 1]);
      }
    }

    strength(number, score, worth) {
      const { tag, description } = this.index.weights;
      const isTogether = number >= this.index.nodes && this.matched[number] > 1;
      if (score <= tag) return ((worth.inText * score) / description) * (isTogether ? TOGETHER : 1);
      const share = Math.min(this.named[number] / this.tables.sizes[number], 1);
      return (worth.inName + worth.wholeName * share) * Math.min(score / FULL_MATCH, 1);
    }
  };
})();
