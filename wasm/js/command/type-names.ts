// The TypeScript for a name, and for a SQL type in a row that is written or read.

/** Escapes invisible characters, so that a name from data can't act on a compiler or a terminal. */
export function stringLiteral(text: string): string {
  const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const escaped = text
    .replace(/['\\]/g, '\\$&')
    .replace(/[\p{C}\p{Zl}\p{Zp}]/gu, character => character.split('').map(escape).join(''));
  return `'${escaped}'`;
}

export const propertyName = (name: string) =>
  /^[a-z_$][\w$]*$/i.test(name) ? name : stringLiteral(name);

/** 0 for a row that is written, and 1 for one that is read. */
type Side = 0 | 1;

const TIME = 'Date | string | number | bigint | { toJSON(): unknown }';

/** What each type takes, and what it gives. */
const SCALARS: Record<string, [input: string, output: string]> = {
  BOOLEAN: ['boolean', 'boolean'],
  BIGINT: ['number | bigint', 'number'],
  DOUBLE: ['number', 'number'],
  DECIMAL: ['number | bigint | string', 'Decimal'],
  VARCHAR: ['string', 'string'],
  TIMESTAMP: [TIME, 'Timestamp'],
  DATE: [TIME, 'string'],
};

/** Splits at the commas that are outside quotes and brackets. */
function splitList(list: string): string[] {
  const parts = [''];
  let depth = 0;
  for (const [token] of list.matchAll(/"[^"]*"|[^"]/gs)) {
    depth += Number(token === '<' || token === '(') - Number(token === '>' || token === ')');
    if (token === ',' && !depth) parts.push('');
    else parts[parts.length - 1] += token;
  }
  return parts.map(part => part.trim());
}

/** A field of a ROW, as in `id BIGINT` or `"a b" DOUBLE`. */
function fieldOf(sql: string, side: Side): string {
  const [, quoted, plain, type] = /^(?:"((?:[^"]|"")*)"|(\S+)) (.*)$/s.exec(sql)!;
  const name = propertyName(plain ?? quoted!.replaceAll('""', '"'));
  return side ? `${name}: ${typeOf(type!, side)}` : `${name}?: ${typeOf(type!, side)} | undefined`;
}

function typeOf(sql: string, side: Side): string {
  const [, head = '', inner] = /^(\w*)(?:<(.*)>$)?/s.exec(sql)!;
  if (inner !== undefined) {
    const parts = splitList(inner).filter(Boolean);
    if (head === 'ROW') return `{ ${parts.map(part => fieldOf(part, side)).join('; ')} } | null`;
    const item = typeOf(parts.at(-1)!, side);
    if (head === 'ARRAY') return `${side ? '' : 'readonly '}(${item})[] | null`;
    return `Record<string, ${item}>${side ? '' : ` | ReadonlyMap<unknown, ${item}>`} | null`;
  }
  if (head === 'INTERVAL') {
    const isMonths = /MONTH|YEAR/.test(sql);
    return `${isMonths ? 'string' : side ? 'number' : 'number | string'} | null`;
  }
  return Object.hasOwn(SCALARS, head) ? `${SCALARS[head]![side]} | null` : 'unknown';
}

export const inputType = (sql: string) => typeOf(sql, 0);
export const outputType = (sql: string) => typeOf(sql, 1);
