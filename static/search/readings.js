// What typed words may mean. It follows catalog/dictionary/search/readings.py, function by function.
//
// Readings map a term to how much it counts.
"use strict";
Catalog.search.readings = (() => {
  const { typos } = Catalog.search;
  const { runs, pairs, isCjk } = Catalog.search.terms;
  const [PLURAL, SAME_STEM, SYNONYM, CORRECTED] = [0.9, 0.8, 0.75, 0.7];
  const HINTED = 0.6;
  const LONGEST_PHRASE = 4;
  const HIRAGANA = /^[\u3041-\u3096]+$/;
  const CONTRACTION = /(?<=[a-z])(?:n['\u2019]t|['\u2019](?:s|re|ve|ll|d|m))(?![a-z])/g;
  const CAPITALIZED = /(?<=[^.?! ]) +["'(]*([A-Z][a-z]+)/g;
  const YEAR = /^(?:19|20)[0-9]{2}$/;

  const alike = (terms, factor = 1) => new Map(terms.map((term) => [term, factor]));

  /** Each document's best score, in the given weights or else in all. */
  async function scoresOf(index, readings, weights) {
    await index.loadTerms([...readings.keys()]);
    const scores = index.noScores();
    raise(index, scores, readings, weights);
    return scores;
  }

  /** Raises the scores to those of these readings, whose shards are loaded. Returns whether any matched. */
  function raise(index, scores, readings, weights, share = 1) {
    let isFound = false;
    for (const [term, factor] of readings) {
      for (const [weight, documents] of index.postings(term, weights)) {
        scores.raise(documents, weight * factor * share);
        isFound = true;
      }
    }
    return isFound;
  }

  function shortenings(word) {
    if (!/^[a-z]+$/.test(word)) return [];
    const starts = [word.slice(0, -2), word[0] + word.slice(1).replace(/[aeiouy]/g, "")];
    return starts.flatMap((start) =>
      [3, 4, 5].filter((size) => size <= start.length).map((size) => start.slice(0, size)),
    );
  }

  class Reader {
    constructor(index, isSentence) {
      Object.assign(this, { index, isSentence, weights: isSentence ? index.sentenceWeights : undefined });
      this.none = index.noScores(); // shared by the words that match nothing
    }

    /** A {typed, text, scores, terms, isName} for each word. */
    async read(written) {
      const { index } = this;
      const text = this.isSentence ? written.replace(index.instruction, " ") : written;
      const whole = runs(text.replace(CONTRACTION, ""));
      const wanted = whole.filter((run) => !this.isSentence || !index.stopWords.has(run));
      // What they may mean comes now too, which usually leaves nothing for the next round of requests.
      const meanings = (run) => [run, ...this.synonyms(run).flat(), ...(this.isSentence ? this.hints(run) : [])];
      await index.loadTerms(wanted.flatMap((run) => (isCjk(run) ? [...pairs(run), run.at(-1)] : meanings(run))));
      const typed = (await Promise.all(whole.map((run) => this.pieces(run)))).flat().slice(0, index.mostWords);
      const found = typed.map((word) => this.word(word));
      const spans = found.flatMap((_, start) =>
        found.slice(start, start + LONGEST_PHRASE).map((_, more) => found.slice(start, start + more + 1)),
      );
      const phrases = spans.filter((span) => ![span[0], span.at(-1)].some((word) => index.stopWords.has(word.typed)));
      const phraseOf = (span) => span.map((word) => word.typed).join("");
      await index.loadTerms(phrases.map(phraseOf).flatMap((phrase) => [phrase, ...this.synonyms(phrase).flat()]));
      for (const span of phrases) this.addPhrase(span, phraseOf(span));
      const names = new Set(Array.from(text.matchAll(CAPITALIZED), ([, name]) => name.toLowerCase()));
      for (const word of this.isSentence ? found : []) {
        word.isName = names.has(word.typed);
        const hints = this.hints(word.typed, word.isName);
        await index.loadTerms(hints);
        this.add([word], alike(hints, HINTED), index.nameWeights);
      }
      const unknown = found.filter((word) => !word.scores.size && !this.isCommon(word.typed));
      await Promise.all(unknown.map((word) => this.guess(word)));
      return found;
    }

    isCommon(word) {
      return this.index.stopWords.has(word) || this.index.fillers.has(word);
    }

    async pieces(run) {
      const { index } = this;
      if (isCjk(run)) return this.cjkPieces(run);
      if (this.isCommon(run) || this.forms(run).size || this.synonyms(run).length) return [run];
      if (!this.isSentence && index.termsFrom(run).length) return [run];
      for (let at = 3; at < run.length - 3; at++) {
        const halves = [run.slice(0, at), run.slice(at)];
        if (!index.stemsNear(run).has(halves[0])) continue;
        await index.loadTerms(halves);
        const [first, second] = await Promise.all(halves.map((half) => scoresOf(index, this.forms(half))));
        if (first.keys().some((number) => second.has(number))) return halves;
      }
      return [run];
    }

    cjkPieces(run) {
      const { index } = this;
      if (index.synonyms.has(run)) return [run];
      let [pieces, covered] = [[], 0];
      for (const [at, pair] of pairs(run).entries()) {
        if (!index.has(pair) && !index.synonyms.has(pair)) continue;
        pieces.push(run.slice(covered, at), pair);
        covered = at + 2;
      }
      pieces = [...pieces, run.slice(covered)].filter(Boolean);
      const meaningful = pieces.filter((piece) => !HIRAGANA.test(piece));
      return meaningful.length ? meaningful : pieces;
    }

    word(typed) {
      const word = { typed, text: typed, scores: this.none, terms: [] };
      const isStopWord = this.index.stopWords.has(typed);
      if (this.isSentence && isStopWord) return word;
      const readings = isStopWord ? new Map() : this.forms(typed);
      if ((!this.isSentence || isCjk(typed)) && (typed.length > 1 || typed > "\x7f")) {
        for (const term of this.index.termsFrom(typed)) {
          readings.set(term, Math.max(readings.get(term) ?? 0, 0.4 + (0.4 * typed.length) / term.length));
        }
      }
      this.add([word], readings.set(typed, 1), this.weights);
      return word;
    }

    forms(word) {
      const forms = alike(this.family(word), SAME_STEM);
      if (word.length > 2) forms.set(`${word}s`, PLURAL);
      if (word.length > 3 && word.endsWith("s")) forms.set(word.slice(0, -1), PLURAL);
      return new Map([...forms.set(word, 1)].filter(([term]) => this.index.has(term)));
    }

    family(word) {
      const stems = this.index.stemsNear(word);
      for (const base of this.bases(word)) {
        const stem = stems.get(base) ?? base;
        const family = [];
        for (const [known, itsStem] of stems) if (itsStem === stem) family.push(known);
        if (family.length) return family;
      }
      return [];
    }

    bases(word) {
      const bases = [word];
      for (const [ending, replacement] of this.index.endings) {
        const base = word.slice(0, -ending.length) + replacement;
        if (!word.endsWith(ending) || base.length < (["s", "ed", "ing"].includes(ending) ? 3 : 4)) continue;
        bases.push(base);
        if (base.at(-1) === base.at(-2)) bases.push(base.slice(0, -1));
      }
      return bases;
    }

    synonyms(phrase) {
      const { synonyms } = this.index;
      return synonyms.get(this.bases(phrase).find((base) => synonyms.has(base))) ?? [];
    }

    addPhrase(span, phrase) {
      const { index } = this;
      if (span.length > 1) this.add(span, this.forms(phrase), index.sentenceWeights);
      for (const synonym of this.synonyms(phrase)) {
        const uncommon = synonym.filter((word) => !index.stopWords.has(word));
        const readings = (uncommon.length ? uncommon : synonym).map((word) => this.forms(word));
        if (readings.length === 1) this.add(span, readings[0], index.sentenceWeights, SYNONYM);
        else this.addTogether(span, readings);
      }
    }

    /** Credits the words with the documents that have all of these readings, each by its weakest. */
    addTogether(span, readings) {
      const { index } = this;
      const [first, ...rest] = readings.map((each) => {
        const scores = index.noScores();
        raise(index, scores, each, index.sentenceWeights);
        return scores;
      });
      const weakest = (number, score) => rest.reduce((least, other) => Math.min(least, other.get(number)), score);
      const scores = first.map((number, score) => weakest(number, score) * SYNONYM || NaN);
      for (const word of scores.size ? span : []) {
        if (!word.scores.size) word.scores = index.noScores();
        word.terms.push(...readings.flatMap((each) => [...each.keys()]));
        scores.each((number, score) => word.scores.set(number, Math.max(score, word.scores.get(number))));
      }
    }

    hints(typed, isName = false) {
      const { holders, vocabulary } = this.index;
      const held = holders.get(this.bases(typed.replace(YEAR, "1999")).find((base) => holders.has(base))) ?? [];
      if (isName || this.isCommon(typed)) return held;
      return [...held, ...shortenings(typed).filter((each) => !this.isCommon(each) && vocabulary.includes(each))];
    }

    async guess(word) {
      const { index } = this;
      if (this.isSentence) {
        const longer = word.typed.length > 3 ? index.termsFrom(word.typed) : [];
        this.add([word], alike([...longer, word.typed], CORRECTED));
      }
      if (word.scores.size || word.isName) return;
      const near = typos.corrections(index.vocabulary, word.typed, this.isSentence);
      if (!near.length) return;
      word.text = near[0];
      await index.loadTerms(near);
      this.add([word], alike(near, CORRECTED), this.weights);
    }

    add(span, readings, weights, share = 1) {
      if (![...readings.keys()].some((term) => this.index.has(term))) return;
      for (const word of span) {
        const scores = word.scores.size ? word.scores : this.index.noScores();
        if (!raise(this.index, scores, readings, weights, share)) return;
        Object.assign(word, { scores, terms: [...word.terms, ...readings.keys()] });
      }
    }
  }

  return { Reader, scoresOf, alike };
})();
