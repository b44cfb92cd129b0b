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

function typeOf(sql: string, side: 0 | 1): string {
  const [head] = /^\w*/.exec(sql)!;
  if (head === 'INTERVAL') {
    const isMonths = /MONTH|YEAR/.test(sql);
    return `${isMonths ? 'string' : side ? 'number' : 'number | string'} | null`;
  }
  return Object.hasOwn(SCALARS, head) ? `${SCALARS[head]![side]} | null` : 'unknown';
}

export const inputType = (sql: string) => typeOf(sql, 0);
export const outputType = (sql: string) => typeOf(sql, 1);
