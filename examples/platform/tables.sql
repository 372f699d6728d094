-- The tables of a small, invented job platform. docs/tutorial.md takes them to their first mail.
SET NAMES utf8mb4;

CREATE TABLE codes (
    category  VARCHAR(20),
    cd        VARCHAR(10),
    label_ja  VARCHAR(50),
    label_en  VARCHAR(50),
    parent_cd VARCHAR(10),
    grade     INT,
    PRIMARY KEY (category, cd)
) CHARSET utf8mb4;

INSERT INTO codes VALUES
    ('job_type', 'J10', '管理部門', 'Corporate functions', NULL, NULL),
    ('job_type', 'J11', '経理', 'Accounting', 'J10', NULL),
    ('job_type', 'J20', '医療', 'Healthcare', NULL, NULL),
    ('job_type', 'J21', '看護', 'Nursing', 'J20', NULL),
    ('job_type', 'J30', '営業', 'Sales', NULL, NULL),
    ('job_type', 'J31', '法人営業', 'Business sales', 'J30', NULL),
    ('school', 'S1', '高校卒', 'High school', NULL, 1),
    ('school', 'S2', '大学卒', 'Bachelor’s degree', NULL, 2),
    ('school', 'S3', '大学院卒', 'Graduate degree', NULL, 3),
    ('english', 'E1', '日常会話', 'Conversational', NULL, 1),
    ('english', 'E2', 'ビジネス', 'Business', NULL, 2),
    ('english', 'E3', '流暢', 'Fluent', NULL, 3),
    ('licence', 'L10', '日商簿記', 'Bookkeeping', NULL, NULL),
    ('licence', 'L12', '日商簿記2級', 'Bookkeeping 2', 'L10', NULL),
    ('licence', 'L13', '日商簿記3級', 'Bookkeeping 3', 'L10', NULL),
    ('licence', 'L20', '看護師免許', 'Nursing licence', NULL, NULL),
    ('contract', 'C1', '正社員', 'Permanent', NULL, NULL),
    ('contract', 'C2', '有期雇用', 'Fixed term', NULL, NULL),
    ('contract', 'C21', '契約社員', 'Contract employee', 'C2', NULL);

CREATE TABLE members (
    member_no        INT PRIMARY KEY,
    full_name        VARCHAR(50),
    mail             VARCHAR(100),
    lang             CHAR(2),
    scout_ok_on      DATE,
    last_login       DATETIME,
    quit_flg         BOOL,
    current_title    VARCHAR(50),
    job_type_cd      VARCHAR(10),
    want_job_type_cd VARCHAR(10),
    want_area        VARCHAR(50),
    want_income      VARCHAR(20),
    want_contract_cd VARCHAR(10),
    ng_contract_cd   VARCHAR(10),
    school_cd        VARCHAR(10),
    english_cd       VARCHAR(10),
    team_size        INT
) CHARSET utf8mb4;

INSERT INTO members VALUES
    (1, '見本 花子', 'hanako@example.com', 'ja', '2025-04-01', NOW() - INTERVAL 1 DAY, FALSE,
     '経理主任', 'J11', NULL, '東京都', '450万円', 'C1', 'C2', 'S2', 'E1', 5),
    (2, '見本 太郎', 'taro@example.com', 'ja', '2025-05-12', NOW() - INTERVAL 3 DAY, FALSE,
     '経理スタッフ', 'J11', NULL, '関東', '350万円', NULL, NULL, 'S1', NULL, 0),
    (3, 'Alex Sample', 'alex@example.com', 'en', '2025-06-03', NOW() - INTERVAL 2 DAY, FALSE,
     'Accountant', 'J11', 'J11', 'Tokyo', '600万円', 'C1', NULL, 'S3', 'E3', 2),
    (4, '架空 葵', 'aoi@example.com', 'ja', '2025-07-22', NOW() - INTERVAL 20 DAY, FALSE,
     '看護師', 'J21', NULL, '大阪府', NULL, NULL, NULL, 'S2', NULL, 0),
    (5, '架空 蓮', 'ren@example.com', 'ja', '2025-08-18', NOW() - INTERVAL 5 DAY, FALSE,
     '販売スタッフ', NULL, 'J30', '福岡県', NULL, NULL, NULL, 'S1', NULL, 0),
    (6, '例田 翔', 'sho@example.com', 'ja', '2025-02-10', NOW() - INTERVAL 90 DAY, TRUE,
     '法人営業', 'J31', NULL, '東京都', NULL, NULL, NULL, 'S2', 'E2', 4);

CREATE TABLE member_licences (
    member_no  INT,
    licence_cd VARCHAR(10),
    PRIMARY KEY (member_no, licence_cd)
) CHARSET utf8mb4;

INSERT INTO member_licences VALUES (1, 'L12'), (1, 'L13'), (2, 'L13'), (4, 'L20');

CREATE TABLE clients (
    client_cd        VARCHAR(20) PRIMARY KEY,
    client_name      VARCHAR(50),
    scouts_per_month INT
) CHARSET utf8mb4;

INSERT INTO clients VALUES
    ('mihon', '見本商事株式会社', 300),
    ('tameshi', 'ためし食品株式会社', NULL),
    ('example', 'Example Trading Ltd.', 100),
    ('kakuu', '医療法人架空会', NULL),
    ('hinagata', 'ひながたソフト株式会社', NULL);

CREATE TABLE postings (
    posting_no       INT PRIMARY KEY,
    client_cd        VARCHAR(20),
    headline         VARCHAR(100),
    body             TEXT,
    job_type_cd      VARCHAR(10),
    work_place       VARCHAR(50),
    pay_text         VARCHAR(50),
    contract_cd      VARCHAR(10),
    need_school_cd   VARCHAR(10),
    need_english_cd  VARCHAR(10),
    need_licence_cd  VARCHAR(10),
    need_team_size   INT,
    scout_text       TEXT
) CHARSET utf8mb4;

INSERT INTO postings VALUES
    (101, 'mihon', '経理マネージャー', '7名の経理部を率い、月次決算と監査法人への対応をお任せします。',
     'J11', '東京都千代田区', '年収650万円～850万円', 'C1', 'S2', NULL, 'L12', 3,
     '{name}様\n\nチームを率いたご経験を拝見し、ぜひ一度お話ししたくご連絡しました。'),
    (102, 'tameshi', '経理スタッフ', '請求書の処理と月次決算の補助をお任せします。',
     'J11', '東京都立川市', '月給30万円～38万円', 'C21', NULL, NULL, 'L10', NULL, NULL),
    (103, 'example', 'Senior Accountant', 'Lead the monthly close of our Japanese entity.',
     'J11', '東京都港区', '700万円～900万円', 'C1', 'S2', 'E2', NULL, NULL,
     'Dear {name},\n\nOur team works in English, and I would be glad to tell you more.'),
    (104, 'kakuu', '訪問看護師', 'ご自宅で療養する方を1日4件ほど訪問します。',
     'J21', '大阪府堺市', '月給33万円以上', 'C1', NULL, NULL, 'L20', NULL, NULL),
    (105, 'hinagata', '法人営業（未経験歓迎）', '中堅企業に勤怠管理のサービスを提案します。',
     'J31', '全国', '400万円～650万円', 'C1', NULL, NULL, NULL, NULL, NULL);
