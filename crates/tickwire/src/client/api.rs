//! What a game asks of its client.

use super::{
    Client, Conditions, Interpolation, Lobby, RequestId, Seat, Stats, Status, Ticket, Transport,
};
use crate::data::{Fit, Mismatch, Precision, Row, RowSink, Value};
use crate::limits::{MAX_COMMAND_BYTES, MAX_INPUT_BYTES};
use crate::protocol::{Request, Up, append, clean_chat, clean_name};
use crate::schema::{Schema, Type};
use crate::{Code, EntityId, Netcode, PlayerId, Reason, Tick};

impl Client {
    /// Where the client stands.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// This client's seat, once it has one. It changes with the zone.
    pub fn player(&self) -> Option<PlayerId> {
        self.seat.as_ref().map(|seat| seat.player)
    }

    /// What a new client needs to take this seat over.
    pub fn ticket(&self) -> Option<Ticket> {
        let ticket = self.seat.as_ref()?.ticket;
        self.tunnel.as_ref().map_or(ticket, |tunnel| Some(tunnel.uplink.as_ref()?.ticket))
    }

    /// The game's schema, as the server sent it.
    pub fn schema(&self) -> Option<&Schema> {
        self.seat.as_ref().map(|seat| &seat.schema)
    }

    /// The room's code, members and host.
    pub fn lobby(&self) -> &Lobby {
        &self.lobby
    }

    /// The tick that others' entities are drawn from.
    pub fn tick(&self) -> Tick {
        let Some(seat) = &self.seat else { return Tick(0) };
        seat.playback.current.as_ref().map_or(&seat.rows, |shown| &shown.rows).tick
    }

    /// What its latest link to the server runs on, once it has had one.
    pub fn transport(&self) -> Option<Transport> {
        match &self.tunnel {
            Some(tunnel) => tunnel.uplink.as_ref()?.connection.transport,
            None => self.connection.transport,
        }
    }

    /// Figures for an overlay.
    pub fn stats(&self) -> Stats {
        self.meter.stats
    }

    /// Whether the client holds this game's rules and prediction is on, or it is in rollback.
    pub fn is_predicting(&self) -> bool {
        let has_rules = self.seat.as_ref().is_some_and(|seat| seat.prediction.has_rules());
        self.netcode().map_or(self.predicts && has_rules, Netcode::is_rollback)
    }

    /// Turns prediction off or on.
    pub fn set_prediction(&mut self, on: bool) {
        self.predicts = on;
        self.seat.iter_mut().for_each(|seat| seat.prediction.is_stale = true);
    }

    /// Chooses how far behind others' entities are drawn.
    pub fn set_interpolation(&mut self, interpolation: Interpolation) {
        self.interpolation = interpolation;
    }

    /// Makes the network worse than it is, to try a game under it.
    pub fn simulate(&mut self, conditions: Conditions) {
        self.connection.conditions = conditions;
    }

    /// Sets the input that is sent on every tick from now on. Fields left out are blank. A value that
    /// does not fit the game's type or ranges is an error, and leaves the input blank. A flag that
    /// turns true is sent at least once, however soon it is cleared.
    pub fn set_input(&mut self, input: impl Into<Value>) -> Result<(), Reason> {
        let seat = self.open_seat()?;
        let ty = &seat.schema.input;
        let encoded = encode(ty, &input.into(), Fit::INPUT, MAX_INPUT_BYTES);
        let (input, view) =
            (encoded.as_ref().unwrap_or(&seat.inputs.blank).clone(), seat.view_time());
        seat.inputs.set(ty, input, view);
        encoded.map(drop)
    }

    /// Sets owner-moved fields of an entity that this player owns, from a struct of them. Its other
    /// fields are ignored, so a whole entity will do.
    pub fn move_entity(
        &mut self,
        entity: EntityId,
        fields: impl Into<Value>,
    ) -> Result<(), Reason> {
        let fields = fields.into();
        let seat = self.open_seat()?;
        let item = seat.prediction.rows.get(entity).ok_or(Code::NotOwner)?;
        let (kind, layout) = (&seat.schema.kinds[item.kind], &seat.layouts[item.kind]);
        let mut moved = Row::default();
        let mut given = false;
        for (slot, part) in item.row.fields(layout).filter(|(slot, _)| slot.field.owner_moved) {
            let Some(value) = fields.get(&slot.field.name) else {
                moved.words.extend_from_slice(part.words);
                continue;
            };
            let value = slot.field.ty.conform(value, Fit::MESSAGE);
            moved.value(
                &value.map_err(|mismatch| mismatch.within(&slot.field.name))?,
                &slot.field.ty,
            );
            given = true;
        }
        if !given {
            return Err(Mismatch::new("no owner-moved field was given").within(&kind.name).into());
        }
        seat.prediction.set_move(entity, item.row.stamp(), moved.words);
        Ok(())
    }

    /// Sends one of the game's commands. A [`Notice::Answered`](super::Notice::Answered) follows, as
    /// it does for each of the requests below.
    pub fn send(&mut self, command: impl Into<Value>) -> Result<RequestId, Reason> {
        let ty = &self.open_seat()?.schema.command;
        if *ty == Type::NOTHING {
            return Err("this game takes no commands".into());
        }
        let command = encode(ty, &command.into(), Fit::MESSAGE, MAX_COMMAND_BYTES)?;
        self.request(Request::Command(&command))
    }

    /// Says whether this player is ready to start.
    pub fn set_ready(&mut self, ready: bool) -> Result<RequestId, Reason> {
        self.request(Request::Ready(ready))
    }

    /// Starts the game. Only the host may.
    pub fn start(&mut self) -> Result<RequestId, Reason> {
        self.request(Request::Start)
    }

    /// Removes a member from the room. Only the host may.
    pub fn kick(&mut self, member: PlayerId) -> Result<RequestId, Reason> {
        self.request(Request::Kick(member))
    }

    /// Sends a line to everyone in the room.
    pub fn chat(&mut self, text: &str) -> Result<RequestId, Reason> {
        self.request(Request::Chat(&clean_chat(text)?))
    }

    /// Changes this player's name.
    pub fn rename(&mut self, name: &str) -> Result<RequestId, Reason> {
        self.request(Request::Rename(&clean_name(name)?))
    }

    /// Gives up the seat at once, after any requests that have yet to go out.
    pub fn leave(&mut self) {
        if self.connection.is_live() {
            if let Some(tunnel) = &mut self.tunnel {
                tunnel.hang_up(&mut self.connection);
            }
            self.write_link(self.now);
            // A room on this machine first keeps itself as it stands, for `save`, and then frees the seat.
            if self.path() != super::RoomPath::Local {
                append(&mut self.connection.outgoing, &Up::Leave);
            }
            self.connection.flush_at_once(self.now);
        }
        self.close(Code::Left.into());
    }

    fn request(&mut self, request: Request) -> Result<RequestId, Reason> {
        self.local.iter().try_for_each(|local| local.check(request))?;
        let seat = self.open_seat()?;
        let view = seat.view_time().filter(|_| matches!(request, Request::Command(_)));
        let id = seat.requests.push(request, view)?;
        if let (Some(local), Request::Command(command)) = (&mut self.local, request) {
            local.command(id.0, command);
        }
        Ok(id)
    }

    fn open_seat(&mut self) -> Result<&mut Seat, Code> {
        self.seat
            .as_mut()
            .filter(|_| !matches!(self.status, Status::Closed(_)))
            .ok_or(Code::NotConnected)
    }
}

fn encode(ty: &Type, value: &Value, fit: Fit, max_bytes: usize) -> Result<Vec<u8>, Reason> {
    let bytes = ty.conform(value, fit)?.to_bytes(ty, Precision::Wire);
    if bytes.len() > max_bytes {
        let message = format!("it takes {} bytes, and the limit is {max_bytes}", bytes.len());
        return Err(Reason::new(Code::TooLarge, message));
    }
    Ok(bytes)
}
