// Which moment is shown. While the page follows a live world, the time controls act on that world.
// Otherwise they play the flight so far, in this page alone.

import { SLACK, between, flight, hasDetail, startTime, stepsAround } from "sim3d/flight";
import { link, send } from "sim3d/link";
import { clamp, placeOf } from "sim3d/math";

const MISSED_SECONDS = 2; // of flight: an event this soon after the page opened is over before the eye finds it
const YOUNG_SECONDS = 60; // A live flight this short is shown from its start, if an event has been missed.

const head = { following: true, time: 0, playing: false, speed: null, ticked: 0, asked: null };
let glide = null;
let openedAt = null;

export const isLive = () => Boolean(flight.state.live) && !link.problem;
export const isFollowing = () => head.following && isLive();
export const isPlaying = () => (isFollowing() ? !flight.state.paused : head.playing);
export const canFly = () => isFollowing() && Boolean(flight.state.cockpit);

// A number, or null: as fast as can be when following, and otherwise a pace that fits the flight.
export const speed = () => (isFollowing() ? flight.state.speed : head.speed);

// `before` is the step that was the newest until this update.
export function noteUpdate(update, before) {
  const { now, state } = flight;
  if (update.newFlight) {
    Object.assign(head, { following: true, playing: false });
    [glide, openedAt] = [null, now.time];
  } else if (state.paused || !state.speed) {
    glide = null;
  } else if (now.time > before.time) {
    glide = { before, began: performance.now(), lasts: (1000 * (now.time - before.time)) / state.speed };
  }
  if (head.following) head.time = now.time;
  if (head.following && !state.live) {
    head.following = false;
    const last = flight.marks.findLast((mark) => mark.result?.title);
    if (update.newFlight || (last ?? now).time < openedAt + MISSED_SECONDS) playFromStart();
  } else if (update.newFlight && !state.cockpit && now.time < startTime() + YOUNG_SECONDS) {
    if (flight.marks.some((mark) => mark.tone !== "plain")) playFromStart();
  }
}

export function setPlaying(playing) {
  if (isFollowing()) return send("Pause", { paused: !playing });
  if (playing && head.time >= flight.now.time - SLACK) return playFromStart();
  Object.assign(head, { following: false, playing, ticked: performance.now() });
  if (!playing) head.time = stepsAround(head.time)[1].time;
}

export function setSpeed(value) {
  if (isFollowing()) send("Speed", { speed: value });
  else head.speed = value;
}

export function seek(time) {
  if (canFly()) send("Pause", { paused: true });
  Object.assign(head, { following: false, playing: false, time: clamp(time, startTime(), flight.now.time) });
  if (head.time >= flight.now.time - SLACK) follow();
}

export function playFromStart() {
  seek(startTime());
  Object.assign(head, { playing: !head.following && flight.now.time > head.time, ticked: performance.now() });
}

export function follow() {
  Object.assign(head, { following: isLive(), playing: false, time: flight.now.time });
}

export function stepBy(direction) {
  if (isFollowing() && direction > 0) return send("Step");
  const [before, shown] = stepsAround(head.time);
  if (flight.state.readable) seek(shown.time + direction * flight.state.dt);
  else seek(direction < 0 ? before.time : stepsAround(shown.time + 3 * SLACK)[1].time);
}

// The step whose figures are shown, the picture to draw, and whether the picture is still moving.
export function moment() {
  const now = performance.now();
  if (isFollowing()) {
    const share = glide ? (now - glide.began) / glide.lasts : 1;
    return { step: flight.now, picture: between(glide?.before, flight.now, share), moving: share < 1 };
  }
  if (head.playing) {
    head.time += (pace() * Math.min(now - head.ticked, 250)) / 1000;
    head.ticked = now;
    if (head.time >= flight.now.time) follow();
  }
  askForDetail();
  const [before, step] = stepsAround(head.time);
  const share = head.playing ? (head.time - before.time) / (step.time - before.time) : 1;
  return { step, picture: between(before, step, share), moving: head.playing };
}

// Seconds of flight in a second, while the flight so far is played.
export function pace() {
  if (head.speed) return head.speed;
  const { rate, times } = flight.state.pace ?? evenPace();
  const place = clamp(
    times.findIndex((time) => time > head.time),
    1,
    times.length - 1,
  );
  return Math.max(1, rate * (times[place] - times[place - 1]) || 1);
}

// A live flight has no plan for its pace. It takes half a minute, and slows as it nears each event.
function evenPace() {
  const marks = flight.marks.filter((mark) => mark.tone !== "plain");
  const wait = (marks[placeOf(marks, head.time - 1)]?.time ?? Infinity) - head.time;
  return { rate: 1, times: [0, Math.min((flight.now.time - startTime()) / 30, wait / 2)] };
}

// A long recording comes thinned out. When single steps can be seen, the server reads the rest.
function askForDetail() {
  const { readable, dt } = flight.state;
  const wanted = readable && head.time > startTime() + SLACK && (!head.playing || pace() < 60 * dt);
  if (hasDetail(head.time - SLACK) || hasDetail(head.asked?.time - SLACK)) head.asked = null;
  if (!wanted || hasDetail(head.time - SLACK) || head.asked) return;
  head.asked = { time: head.time };
  send("Read", head.asked);
}
