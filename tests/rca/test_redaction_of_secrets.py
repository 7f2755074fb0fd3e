"""`§` stands where the secret is."""

import pytest

from daytwo.rca.redaction import Redactor

COMMANDS = [
    "+ curl -sS -u § https://api.test/ping",
    "curl --user '§' --fail x",
    "Command '['curl', '-u', '§', 'x']' returned 7",
    "smbclient //files/a -U §",
]
OPTIONS = [
    "mysql -h db -uapp -p§ shop",
    "mysqldump -p'§' shop",
    "sshpass -p § ssh -p 2222 host",
    "redis-cli -h cache -a § ping",
    "docker login -u ci -p § registry.test",
    'exec ["/usr/bin/mongosh","-p","§"]',
    "az login --service-principal -p § --tenant t",
    "sqlcmd -S db -U sa -P §",
    "ldapsearch -x -w § -b dc=test",
    "sqlplus app/§@orcl",
    "htpasswd -bc file ann §",
    "rabbitmqctl add_user ann §",
    "keytool -list -storepass §",
    "openssl pkcs12 -passin pass:§",
    "tool --client-secret § --verbose",
    "['tool', '--db-password', '§']",
    "kubectl create secret generic db --from-literal=dsn=§",
    "echo § | docker login --password-stdin",
    "aws configure set aws_secret_access_key §",
    "ConvertTo-SecureString '§' -AsPlainText",
    "SSHPASS=§ sshpass -e ssh host",
    "mc alias set s3 http://minio admin §",
    "npm config set //registry.test/:_authToken §",
    '[0 client] "AUTH" "§"',
    "7z x -p§ a.7z",
    "CREATE USER a IDENTIFIED WITH caching_sha2_password BY '§'",
    "password:\xa0§",
    "invalid password: § for the account",
]
HEADERS = [
    "Ocp-Apim-Subscription-Key: §",
    "X-Functions-Key: §",
    "curl -H 'DD-APPLICATION-KEY: §' x",
    "Authorization: ApiKey §",
    "Proxy-Authorization: Negotiate §",
    "Authorization: Homemade §",
    'Authorization: Digest realm="a", response="§"',
    "[('host', 'x'), ('x-api-key', '§')]",
    "[(b'authorization', b'Bearer §')]",
    "[(b'authorization', b'§')]",
    "rawHeaders: [ 'Host', 'x', 'X-Auth-Token', '§' ]",
    "map[Accept:[*/*] X-Shop-Key:[§]]",
    'http.Header{"X-Vault-Token":[]string{"§"}}',
    '{"name": "X-Api-Key", "value": "§"}',
    '{"name":"DB_PASSWORD","value":"§"}',
    "{'HTTP_X_SHOP_KEY': '§'}",
    '{"X-Hub-Signature-256"=>"§"}',
    "Cookie: §",
    "docker run -e SHOP_KEY=§ app",
    "cookies={'sid': '§'}",
    "GET /return?code=§&state=1",
]
COOKIES = ["[('cookie', '§')]", "map[Cookie:[§]]", '{"name":"Cookie","value":"§"}', r"{\"cookie\":\"§\"}"]
CASES = [
    (r"send: b'Host: a\r\nX-Api-Key: §\r\n'", "Otter77"),
    *((text, "ann:Otter77") for text in COMMANDS),
    *((text, "Otter77!x") for text in OPTIONS),
    *((text, "4be1c09a77d34f0e") for text in HEADERS),
    *((text, "sid=a1b2c3; lang=en") for text in [*COOKIES, "curl -b '§' x"]),
]


@pytest.mark.parametrize(("text", "secret"), CASES)
def test_the_secret_and_nothing_else_is_replaced(text, secret):
    assert Redactor()(text.replace("§", secret)) == text.replace("§", "<SECRET_1>").replace("\xa0", " ")


@pytest.mark.parametrize(
    "text",
    [
        "invalid password: authentication failed",
        "could not check the password: context deadline exceeded",
        "error hashing password: cost is too high",
        "docker run -u 1000:1000 -p 8080:80 app && mkdir -p /data && ssh -p 22 host",
        "mysql -h db -P 3306 -p shop",
        "psql -p 5432 -U app | grep -a x",
        "curl -u $CREDENTIALS x; docker login -p $TOKEN",
        "docker login --password-stdin registry.test",
        "the --token flag is deprecated; --password is required",
        "Idempotency-Key: 4be1c09a77d34f0e, X-Cache-Key: 4be1c09a77d34f0e, X-Request-Id: 4be1c09a77d34f0e",
        "fields ['password', 'email'] are missing",
        "exit\xa0code=137",
    ],
)
def test_what_only_looks_like_a_secret_survives(text):
    assert Redactor()(text) == text
