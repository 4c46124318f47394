// Groups of documents that are nearly the same. The store's view has their first page.

import { cosineRankingOf, linkTo } from "../address.js";
import { html } from "../dom.js";
import { counted, decimal, whole } from "../format.js";
import { details, heading, note } from "../parts/layout.js";
import { documentLink } from "../parts/links.js";
import { numberedPager, pageOf } from "../parts/pager.js";
import { later } from "../parts/states.js";

const GROUPS_PER_PAGE = 5;
const THRESHOLDS = [0.8, 0.9, 0.95, 1];

/** Each document but the first has its cosine with the first. */
function duplicateGroup({ size, documents }) {
  const [first] = documents;
  const cosine = ({ id, score }) => html("a",
    { class: "score", href: linkTo({ view: "compare", id: first.id, other: id }), title: "Compare with the first" },
    html("b", {}, decimal(score)));
  const hasNamesake = (each) => each.title && documents.some((other) => other !== each && other.title === each.title);
  const member = (each) => html("li", {},
    html("span", {}, documentLink(each), hasNamesake(each) && html("small", {}, each.id)), each !== first && cosine(each));
  return html("li", {},
    html("p", { dir: "auto" }, html("b", {}, counted(size, "document")), " ", first.opening),
    html("ul", {}, documents.map(member)),
    documents.length < size && note(`And ${whole(size - documents.length)} more, which the duplicates command lists.`));
}

function thresholdLinks(chosen) {
  const link = (threshold) => html("a",
    { href: linkTo({ view: "duplicates", threshold }), "aria-current": threshold === chosen && "true" }, threshold);
  return details(html("span", {}, "Least cosine"), THRESHOLDS.map(link));
}

function duplicateList({ groups, group_count, compared, threshold }, documents, page) {
  const among = `among ${compared < documents ? "the newest" : "all"} ${counted(compared, "document")}`;
  const addressOf = (number) => linkTo({ view: "duplicates", threshold, page: number });
  return [
    thresholdLinks(threshold),
    note(`${group_count ? counted(group_count, "group") : "None"} ${among}.`,
      group_count > 0 && " Each document is that near to one other in its group. Its figure is its cosine with the first."),
    html("ol", { class: "groups" }, groups.map(duplicateGroup)),
    numberedPager(page, Math.ceil(group_count / GROUPS_PER_PAGE) || 1, addressOf),
  ];
}

export function duplicates(state, ask, documents) {
  const page = pageOf(state);
  const paging = { limit: GROUPS_PER_PAGE, offset: (page - 1) * GROUPS_PER_PAGE };
  const options = { ranking: cosineRankingOf(state), threshold: state.threshold, ...paging };
  return later(ask("duplicates", options), (answer) => duplicateList(answer, documents, page));
}

export async function duplicatesView(state, ask) {
  const title = "Duplicates";
  const { documents } = await ask("stats");
  return { title, content: html("div", {}, heading("The store", title), duplicates(state, ask, documents)) };
}
