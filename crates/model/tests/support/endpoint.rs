//! An HTTP server on loopback whose responses come from a function.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    pub body: Value,
}

#[derive(Clone, Debug)]
pub enum Response {
    Json {
        status: u16,
        header: Option<String>,
        body: Value,
    },
    /// Closes the connection with no response.
    Drop,
    /// Says nothing until the client leaves.
    Hang,
}

impl Response {
    pub fn json(status: u16, body: Value) -> Self {
        Self::Json { status, header: None, body }
    }
}

pub struct Endpoint {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Endpoint {
    pub fn start(mut respond: impl FnMut(&Request) -> Response + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = Arc::clone(&requests);
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let Some(request) = read(&stream) else { continue };
                seen.lock().unwrap().push(request.clone());
                match respond(&request) {
                    Response::Json { status, header, body } => {
                        let (body, header) = (body.to_string(), header.map(|line| line + "\r\n").unwrap_or_default());
                        let head = format!("Content-Type: application/json\r\nContent-Length: {}", body.len());
                        let response =
                            format!("HTTP/1.1 {status} -\r\n{header}{head}\r\nConnection: close\r\n\r\n{body}");
                        stream.write_all(response.as_bytes()).ok();
                    }
                    Response::Drop => {}
                    Response::Hang => drop(stream.read_to_end(&mut Vec::new())),
                }
            }
        });
        Self { url, requests }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let path = lines.next()?.split(' ').nth(1)?.to_owned();
    let header = |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
    let headers: HashMap<_, _> = lines.filter_map(header).collect();
    let mut body = vec![0; headers.get("content-length")?.parse().ok()?];
    reader.read_exact(&mut body).ok()?;
    Some(Request { path, headers, body: serde_json::from_slice(&body).ok()? })
}
