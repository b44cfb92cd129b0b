// Ranks the docs' sections for a query, which may be a word, another name for it, or a question.
import MiniSearch from 'minisearch';
import { stemmer } from 'stemmer';

export interface Entry {
  page: string;
  title: string;
  anchor: string;
  heading: string;
  text: string;
}

export interface Match extends Entry {
  /** The stems and words of the entry that matched. */
  terms: string[];
}

/** The words that phrase a question. General lists also hold SQL's, such as OVER and BETWEEN. */
const STOP_WORDS = new Set(
  `a an the i my me we you it this that is are am be do does did can should how what why when
  to of in on for with about and or there use handle deal get make want need`.split(/\s+/),
);

/** A page's opening says what the page is about, and what else that is called. */
const OPENING_BOOST = 2;
/** Two words that stand together, as in "fixed window", say more than the two do apart. */
const PAIR_BOOST = 4;
/** Every page is about windows, yet few have the word in their title, so it would count as rare. */
const WINDOW_BOOST = 0.2;

export function indexOf(entries: Entry[]): (query: string) => Match[] {
  const index = new MiniSearch({
    fields: ['title', 'heading', 'text'],
    tokenize: text => {
      const words = wordsOf(text);
      // Whole words too, or "tumbli", on the way to "tumbling", would be the start of nothing.
      return [...words.flatMap(word => [...new Set([word, stemmer(word)])]), ...pairsOf(words)];
    },
    // Any term may match. The score grows with how many do, and with how rare they are.
    searchOptions: {
      tokenize: query => {
        const words = wordsOf(query);
        const telling = words.filter(word => !STOP_WORDS.has(word));
        return [...pairsOf(words), ...(telling.length > 0 ? telling : words).map(stemmer)];
      },
      boost: { heading: 3, title: 2 },
      boostTerm: term => (isPair(term) ? PAIR_BOOST : term === 'window' ? WINDOW_BOOST : 1),
      boostDocument: (id: number) =>
        entries[id]?.heading === entries[id]?.title ? OPENING_BOOST : 1,
      prefix: (_, at, terms) => at === terms.length - 1,
      fuzzy: term => (term.length > 4 && !isPair(term) ? 1 : 0),
    },
  });
  index.addAll(entries.map((entry, id) => ({ ...entry, id })));
  return query =>
    index.search(query).flatMap(({ id, terms }) => {
      const entry = entries[id as number];
      const words = terms.filter(term => !isPair(term));
      return entry ? [{ ...entry, terms: words }] : [];
    });
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** Each starts with a space, so that no single word is its prefix. */
function pairsOf(words: string[]): string[] {
  const stems = words.filter(word => !STOP_WORDS.has(word)).map(stemmer);
  return stems.slice(1).map((stem, at) => ` ${stems[at]} ${stem}`);
}

function isPair(term: string): boolean {
  return term.startsWith(' ');
}
