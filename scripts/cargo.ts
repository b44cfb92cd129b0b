// Asks Cargo about the workspace's crates and those that they depend on.
import { Failure, outputOf } from './support/shell.mjs';
import { setUpToolchain } from './toolchain.js';

export interface Crate {
  name: string;
  version: string;
  license: string | null;
  authors: string[];
  manifest_path: string;
  /** Null for the workspace's own. */
  source: string | null;
  /** Empty for one that is not to be published. */
  publish: string[] | null;
}

export function askCargo(...args: string[]): string {
  setUpToolchain();
  const answer = outputOf('cargo', args);
  if (answer === undefined) throw new Failure(`This command failed: cargo ${args.join(' ')}`);
  return answer;
}

export function listCrates(...options: string[]): Crate[] {
  const metadata = askCargo('metadata', '--format-version', '1', ...options);
  return (JSON.parse(metadata) as { packages: Crate[] }).packages;
}
