// Fetches a teacher's lesson from its address.
import { type Lesson, parseLesson } from './lesson.js';
import { LARGEST_LESSON } from './outline.js';

const TIMEOUT_SECONDS = 20;

const ADVICE = 'Try again, or download the lesson and open it as a file.';
const UNREACHABLE = `The lesson could not be fetched. Its host may be down, or may not allow cross-origin requests. ${ADVICE}`;
const TIMED_OUT = `The lesson's host did not send it within ${TIMEOUT_SECONDS} seconds. ${ADVICE}`;
const WEB_PAGE =
  'This address gives a web page, not a lesson. Use the address of the Markdown file itself, ' +
  'often a link named Raw, and one that needs no sign-in. If the Wi-Fi has a sign-in page, finish that first.';

/** Rejects with a message for the user. */
export async function downloadLesson(address: string, leaving: AbortSignal): Promise<Lesson> {
  const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  const failed = (cause: unknown): never => {
    throw new Error(timeout.aborted ? TIMED_OUT : UNREACHABLE, { cause });
  };
  const response = await fetch(address, {
    credentials: 'omit',
    referrerPolicy: 'no-referrer',
    // So that a reload gets a lesson that its teacher has just mended.
    cache: 'no-cache',
    signal: AbortSignal.any([timeout, leaving]),
  }).catch(failed);
  if (!response.ok || !response.body)
    throw new Error(`The lesson's host answered ${response.status}.`);
  const text = await readUpTo(LARGEST_LESSON, response.body).catch(failed);

  // Some hosts call every file HTML, so that alone refuses nothing.
  const isHtml = /html/i.test(response.headers.get('content-type') ?? '');
  if (isHtml && /^\s*<(?!!-- tumblehop)/.test(text)) throw new Error(WEB_PAGE);
  return parseLesson(text);
}

/** Stops soon after `length` characters, since a host may send without end. */
async function readUpTo(length: number, body: NonNullable<Response['body']>): Promise<string> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let text = '';
  while (text.length <= length) {
    const piece = await reader.read();
    if (piece.done) return text;
    text += piece.value;
  }
  await reader.cancel();
  return text;
}
