// All that the page says to a judge. None of it gives away the standings.
const UNREACHABLE = "The study cannot be reached. Trying again…";
const GOES_ON = "If the organiser extends it, this page goes on by itself. Thank you!";

export const WORDS = {
  tally: (answers) => `${answers.toLocaleString("en")} ${answers === 1 ? "answer" : "answers"} saved in this study.`,
  undo: { pair: "Undo", list: "Undo last save" },
  pairAdvice: "If a pair comes up again, judge it afresh. Stop whenever you like.",
  listAdvice: "Put the best at the top: drag a row by its number, or use the arrows.",
  status: {
    running: "Waiting: the next question depends on answers that are still out. It will appear here by itself.",
    finished: "The study is complete. Thank you!",
    budget: `Paused: the study has all the answers that it was allowed. ${GOES_ON}`,
    exhausted: `Paused: the study has run out of examples. ${GOES_ON}`,
    stuck: "The study has stopped, since more answers would not settle it. Thank you!",
  },
  unreachable: {
    next: UNREACHABLE,
    undo: UNREACHABLE,
    answer: `${UNREACHABLE} Keep this page open: your answer is not saved yet.`,
  },
  spare: "Your last answer is kept, but does not count: its question had gone to another judge or tab, or the study had stopped.",
  stoppedMeanwhile: "The study has stopped while you were reading. An answer to this question is kept, but does not count.",
  refused: "Your last answer was not saved: this link no longer knows its question.",
  undone: "Your last answer is taken back.",
  notUndone: "That answer can no longer be undone.",
  idle: "Nothing has happened for a while, so your question may go to another judge.",
  loading: "Loading the pictures…",
  notLoaded: "A picture did not load. Trying again… If this stays, tell the organiser.",
};
