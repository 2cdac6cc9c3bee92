// The data that page_data.cpp writes for each model. Only `tsc -p` reads this file. The other scripts are joined in the
// order of ../CMakeLists.txt, and so share one scope.

/** @typedef {[file: number, first: number, last: number]} Place Lines of a source file, counted from 1. */
/** @typedef {[label: string, to: number, place: Place | null]} Move */

/**
 * A state, a group of states under a view, or an error.
 * @typedef {object} GraphNode
 * @property {string[]} [values] One for each variable. An error has none.
 * @property {string} [error]
 * @property {Place | null} [place] Where the error happens.
 * @property {boolean} [initial]
 * @property {number | null} node Its node in the diagram.
 * @property {Move[]} moves
 */

/**
 * @typedef {object} GraphData
 * @property {string[]} variables
 * @property {GraphNode[]} nodes
 * @property {boolean} isView
 * @property {boolean} hasAssumptions Whether steps may have been cut.
 * @property {boolean} isPartial Whether a limit left states out.
 */

/**
 * @typedef {object} Step
 * @property {number} position A long run has gaps.
 * @property {string} label
 * @property {string} effects
 * @property {Place | null} place
 * @property {number | null} node Its node in the diagram.
 * @property {string[]} [values] The state after it. A step that is an error has none.
 */

/** @typedef {{text: string, from: number, to: number}} Message */

/**
 * @typedef {object} SequenceStep
 * @property {number} position
 * @property {number} lane
 * @property {string} label
 * @property {boolean} failed
 * @property {Message[]} received
 * @property {Message[]} unreceived
 */

/**
 * @typedef {object} Run
 * @property {string} name
 * @property {string} message
 * @property {string[]} variables
 * @property {Step[]} steps
 * @property {string} [outcome]
 * @property {Place | null} [place] Where its property is declared.
 * @property {number} [loop] The position to which its last step leads back. If that is the last, the run stops.
 * @property {{lanes: string[], steps: SequenceStep[]}} [sequence]
 */

/**
 * @typedef {object} ModelData
 * @property {string} prefix The start of each id in the diagram.
 * @property {Run[]} runs
 * @property {{path: string, text: string}[]} sources
 * @property {{name: string, place: Place}[]} functions
 * @property {GraphData} [diagram]
 * @property {GraphData} [machine] Every state, unless there are too many or the diagram has them all.
 */
