// Which documents a query matches, and how well. It follows catalog/dictionary/search/ranking.py, method by method.
"use strict";
Catalog.search.Matcher = (() => {
  const { query, typos } = Catalog.search;
  const { runs, words, nameWords, glob } = Catalog.search.terms;
  const { Reader, scoresOf, alike } = Catalog.search.readings;

  const isPlain = (part) => part.kind === "word" && part.field === "anywhere";
  const plainText = (parts) =>
    parts
      .filter(isPlain)
      .map((part) => part.text)
      .join(" ");

  /** Whether one of the texts has these words in order, each at most `slop` positions after the one before. */
  const hasPhrase = ([name, ...prose], phrase, slop) =>
    [nameWords(name), ...prose.map(words)].some((text) => {
      let ends;
      for (const word of phrase) {
        const follows = (at) => !ends || ends.some((end) => at > end && at - end <= slop);
        ends = [...text.keys()].filter((at) => text[at] === word && follows(at));
      }
      return ends.length > 0;
    });

  return class Matcher {
    words = []; // the plain words that matter
    requiredWords = []; // those of them that are under no operator
    minorWords = [];
    highlights = new Set();
    corrections = new Map();
    filters = []; // {part, passing}
    allowed; // by all but the query's plain words

    /** Whether a partial match will do: in a sentence, or among plain words and filters. */
    static isLoose = ({ parts, isSentence }) =>
      isSentence || parts.every((part) => isPlain(part) || query.isFilter(part));

    constructor(index) {
      this.index = index;
    }

    async matchQuery(parsed) {
      const [text, others] = [plainText(parsed.parts), parsed.parts.filter((part) => !isPlain(part))];
      if (!words(text).length) return this.allOf(others);
      for (const part of others) this.preload(part);
      const scores = await this.plain(text, parsed.isSentence, Matcher.isLoose(parsed));
      this.requiredWords = [...this.words];
      if (!others.length) return scores;
      this.allowed = await this.allOf(others);
      return this.common([scores, this.allowed]);
    }

    /** Requests a filter's documents together with the words', and not after them. */
    preload(part) {
      if (part.type !== "term") for (const each of part.parts ?? [part.part]) this.preload(each);
      else if (query.isFilter(part))
        for (const value of this.facetValues(part)) this.index.loadFacet(part.field, value);
    }

    async match(part) {
      if (part.type === "term") return isPlain(part) ? this.plain(part.text) : this.term(part);
      if (part.type === "boost") return (await this.match(part.part)).map((_, score) => score * part.factor);
      if (part.type !== "or") return this.allOf(part.parts ?? [part]);
      const scores = this.index.noScores();
      for (const each of part.parts) (await this.match(each)).each((number, score) => scores.add(number, score));
      return scores;
    }

    async allOf(parts) {
      const text = plainText(parts);
      const found = words(text).length ? [await this.plain(text)] : [];
      let unwanted;
      for (const part of parts) {
        if (part.type === "not") {
          unwanted ??= this.index.noScores();
          unwanted.raise(await this.unwanted(part.part), 0);
        } else if (!isPlain(part)) {
          found.push(await this.match(part));
          if (query.isFilter(part)) this.filters.push({ part, passing: found.at(-1) });
        }
      }
      if (!unwanted) return this.common(found);
      const isWanted = (number) => !unwanted.has(number);
      this.filters.push({ passing: { has: isWanted } });
      if (!found.length) found.push(this.index.noScores().raise(Int32Array.from(this.index.boosts.keys()), 0));
      return this.common(found).filter(isWanted);
    }

    async unwanted(part) {
      const aside = new Matcher(this.index);
      const found = await (part.type === "term" ? aside.term(part) : aside.match(part));
      if (!["layer", "tag", "owner", "project"].includes(part.field)) return found.keys();
      const { places, tags } = await this.index.tables();
      const { nodes } = this.index;
      const inEveryTable = (number) => number < nodes || places.at(number - nodes).every((table) => found.has(table));
      return found.keys().filter((number) => inEveryTable(number) || this.isOwnTag(part, tags[number] ?? []));
    }

    isOwnTag(part, tags) {
      return part?.field === "tag" && tags.some((tag) => tag.toLowerCase() === part.text.toLowerCase());
    }

    async plain(text, isSentence = false, isLenient = false) {
      const { stopWords, fillers } = this.index;
      const meant = await new Reader(this.index, isSentence).read(text);
      const distinct = new Map(meant.filter((word) => !stopWords.has(word.text)).map((word) => [word.text, word]));
      const uncommon = distinct.size ? [...distinct.values()] : meant;
      const isNumber = (word) => /^[0-9]+$/.test(word.text);
      let minor = uncommon.filter((word) => isSentence && (fillers.has(word.text) || isNumber(word)));
      if (!uncommon.some((word) => word.scores.size && !minor.includes(word)))
        minor = minor.filter((word) => !word.scores.size);
      const needed = uncommon.filter((word) => !minor.includes(word));
      this.words.push(...needed);
      this.minorWords.push(...minor);
      for (const word of uncommon) for (const term of word.terms) this.highlights.add(term);
      for (const word of meant) if (word.text !== word.typed) this.corrections.set(word.typed, word.text);

      const required = needed.filter((word) => word.scores.size || !isLenient).map((word) => word.scores);
      const optional = [...meant.filter((word) => stopWords.has(word.text) && !needed.includes(word)), ...minor];
      const extras = optional.map((word) => word.scores);
      if (meant.length > 1) extras.unshift(await this.wholeNames(meant.map((word) => word.text)));
      const scores = isSentence || required.length < 2 ? this.common(required) : await this.withTables(required);
      if (!extras.some((extra) => extra.size)) return scores;
      return scores.map((number, score) => extras.reduce((total, extra) => total + extra.get(number), score));
    }

    /** As `common`, but a column that has one of the words may take the others from its tables. */
    async withTables(found) {
      const { inSomeTable } = await this.index.tables();
      const { description, table } = this.index.weights;
      const any = this.index.noScores();
      for (const each of found) any.raise(each.keys(), 0);
      return any.map((number) => {
        let total = 0;
        for (let at = 0; at < found.length; at++) {
          if (found[at].has(number)) total += found[at].get(number);
          else if (inSomeTable(number, found[at], description)) total += table;
          else return NaN;
        }
        return total;
      });
    }

    /** The words together may be one name, or a table's name and then a column's. */
    async wholeNames(meant) {
      const { nodes, fieldWeights, weights } = this.index;
      const whole = await this.exactly([meant.join("")]);
      if (this.index.has(meant.join(""))) return whole;
      const names = fieldWeights.name.filter((weight) => weight >= weights.otherName);
      const columns = [];
      for (let at = 1; at < meant.length; at++) {
        const postings = this.index.postings(meant.slice(0, at).join(""), names);
        if (postings.some(([, documents]) => documents[0] < nodes)) columns.push(meant.slice(at).join(""));
      }
      const found = (await this.exactly(columns, names, 2)).filter((number) => number >= nodes);
      for (let at = 1; at < meant.length; at++) {
        const [table, column] = [meant.slice(0, at).join(""), meant.slice(at).join("")];
        if (!columns.includes(column)) continue;
        const { inSomeTable } = await this.index.tables();
        const tables = await this.exactly([table], [weights.wholeName]);
        for (const number of (await this.exactly([column], [weights.wholeName])).keys())
          if (number >= nodes && inSomeTable(number, tables, 0)) found.set(number, weights.fullName);
      }
      return found;
    }

    async term(part) {
      if (query.FACETS.includes(part.field)) return this.facet(part);
      const weights = this.index.fieldWeights[part.field];
      if (part.kind === "wildcard") return this.wildcard(part.text, weights);
      const phrase = nameWords(part.text);
      for (const word of phrase) this.highlights.add(word);
      if (part.kind === "fuzzy" && phrase.length === 1) {
        const near = typos.within(this.index.vocabulary, phrase[0], Math.min(part.distance, 2));
        for (const word of near) this.highlights.add(word);
        return scoresOf(this.index, alike(near, 0.7).set(phrase[0], 1), weights);
      }
      const uncommon = phrase.filter((word) => !this.index.stopWords.has(word));
      const needed = (uncommon.length ? uncommon : phrase).map((word) => this.exactly([word], weights));
      const scores = this.common(await Promise.all(needed));
      if (phrase.length < 2) return scores;
      const whole = await this.exactly([phrase.join("")], weights);
      const numbers = Array.from(scores.keys());
      const texts = await this.index.texts(numbers);
      const kept = new Set(numbers.filter((_, at) => hasPhrase(texts[at], phrase, Math.max(part.distance, 1))));
      return scores.map((number, score) => (kept.has(number) ? score + whole.get(number) : NaN));
    }

    facetValues({ kind, field, text }) {
      const wanted = text.toLowerCase();
      const fits = kind === "wildcard" ? glob(wanted) : (value) => value === wanted;
      return this.index.filters[field].filter((value) => fits(value) || (field === "owner" && words(value).some(fits)));
    }

    async facet(part) {
      const scores = this.index.noScores();
      const loading = this.facetValues(part).map((value) => this.index.withFacet(part.field, value));
      for (const documents of await Promise.all(loading)) scores.raise(documents, 0);
      return scores;
    }

    async wildcard(text, weights) {
      const pattern = text.replace(/[^*?]+/g, (letters) => runs(letters).join(""));
      if (!words(pattern).length) return this.index.noScores();
      const [start] = pattern.split(/[*?]/);
      await this.index.loadTermsFrom(start);
      const found = this.index.termsFrom(start).filter(glob(pattern));
      for (const term of found) this.highlights.add(term);
      return this.exactly(found, weights, 0.8);
    }

    exactly(terms, weights, factor = 1) {
      return scoresOf(this.index, alike(terms, factor), weights);
    }

    /** The documents in all of them, with their scores summed. */
    common(found) {
      if (found.length < 2) return found[0] ?? this.index.noScores();
      const fewest = found.reduce((a, b) => (b.size < a.size ? b : a));
      return fewest.map((number) => {
        let total = 0;
        for (let at = 0; at < found.length; at++) total += found[at].has(number) ? found[at].get(number) : NaN;
        return total;
      });
    }
  };
})();
