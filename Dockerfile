FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /scoutmail ./cmd/scoutmail

FROM alpine:3.22
RUN adduser -D -u 10001 scoutmail
COPY --from=build /scoutmail /usr/local/bin/scoutmail
USER 10001
WORKDIR /home/scoutmail
ENTRYPOINT ["scoutmail"]
CMD ["worker"]
