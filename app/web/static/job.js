// The last run of the whole job: a banner where it needs attention, and its facts.
import { facts } from "./dom.js";
import { api } from "./links.js";

const BANNERS = {
  running: "An update is running.",
  failed: "The last update failed, so the last good predictions stay in service.",
  incomplete: "The last update was incomplete.",
};

export const moment = (text) => text && new Date(text).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

export async function showJob() {
  const { state, message, held, next } = await api("job");
  const banner = document.querySelector("#job");
  const notices = [BANNERS[state], message, ...held].filter(Boolean);
  banner.hidden = !notices.length;
  banner.dataset.state = state;
  banner.textContent = notices.join(" ") + (next ? ` The next update is due on ${moment(next)}.` : "");
}

export const jobFacts = (job) => facts({
  "Last update": job.state,
  Started: moment(job.started),
  "Last success": moment(job.last_success),
  Schedule: job.cron ?? "none",
  "Next due": moment(job.next),
});
