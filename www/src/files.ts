// Files in: chosen or dropped, and read as text.
import { decode } from '../generated/playground.js';
import { make } from './dom.js';

/** Beyond this an editor is of no use, and the tab may run out of memory. */
const MOST_BYTES = 64 * 2 ** 20;

type Listener = (files: File[]) => void;

export function chooseFiles(listener: Listener): void {
  const input = make('input', { type: 'file', multiple: true });
  input.onchange = () => listener([...(input.files ?? [])]);
  input.click();
}

export function acceptDrops(element: HTMLElement, listener: Listener): void {
  const handle = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    // Caught on the way down, before the editor would insert the file at its cursor.
    event.preventDefault();
    event.stopPropagation();
    element.classList.toggle('dropping', event.type === 'dragover');
    if (event.type === 'drop') listener([...event.dataTransfer.files]);
  };
  for (const type of ['dragover', 'dragleave', 'drop'] as const) {
    element.addEventListener(type, handle, { capture: true });
  }
}

/** Each file's name and text. Rejects, with a message that names the file, if one can't be read. */
export function readFiles(files: File[]): Promise<[string, string][]> {
  const read = async (file: File): Promise<[string, string]> => {
    if (file.size > MOST_BYTES) {
      throw new Error(`${file.name} is over 64 MB. The tumblehop command reads files of any size.`);
    }
    try {
      return [file.name, decode(new Uint8Array(await file.arrayBuffer()))];
    } catch (cause) {
      throw new Error(`${file.name} can't be read. ${(cause as Error).message}`, { cause });
    }
  };
  return Promise.all(files.map(read));
}
