/** build.js fills in these four. */
declare const WASM_GZIP_BASE64: string;
declare const WORKER_SOURCE: string;
declare const EXAMPLES: Record<string, string>;
declare const STEPS_STYLE: string;

type Setting = "from" | "level" | "arith" | "algebra" | "to" | "registers" | "style" | "language" | "view" | "analysis" | "prove" | "anyway" | "arrayFirst" | "wrt" | "pure";

/** All that an answer depends on, and all that Undo brings back. It is never changed, only replaced. */
interface State extends Readonly<Record<Setting | "source" | "answer", string>> {
  /** The name of the file that was opened, if any. */
  readonly file: string;
  /** The names that the user has made live, and dead. The others are as the program has them. */
  readonly live: string[];
  readonly dead: string[];
}

/** A change that is one of many keystrokes into a field. */
interface Typing {
  field: string;
  /** Whether it goes on with a word of an input method. */
  isComposing: boolean;
}

/** A change that the user has made in an editor. */
interface Edit {
  text: string;
  replacesAll: boolean;
  typing: Typing | undefined;
}

/** A range of bytes in UTF-8. */
type Span = [number, number];

interface Fault {
  message: string;
  help?: string | null;
  span?: Span | null;
}

/** Code, a picture, a page or a verdict; or why there is none. */
interface Part {
  text?: string;
  faults?: Fault[];
  warnings?: Fault[];
  isEquivalent?: boolean;
  isProved?: boolean;
  isMinimal?: boolean;
  operations?: number;
}

/** A name that the program assigns. */
interface Switch {
  name: string;
  isLiveByDefault: boolean;
}

interface Results {
  code: Part;
  counts: [kind: string, before: number, after: number][];
  minimality: string | null;
  names: Switch[];
  notes: string[];
  warnings: Fault[];
  /** Why the program cannot be written as some of the outputs. */
  refusals: Record<string, Fault[] | undefined>;
  /** Whether the pictures are of the optimized code, and not of the written. */
  showsOptimized: boolean;
  parts: Part[];
}

type Answer = Results | { faults: Fault[] };

/** An answer, marked by the state that it came from. */
interface Reply {
  state: State;
  answer: Answer;
}
